#include "run/simulator/server.h"

#include "run/simulator/perform.h"

#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <csignal>
#include <cstdio>
#include <iostream>

namespace atomc::simulator {
namespace {

/// Takes standard output for the replies. What a simulator library prints goes to standard error.
class Replies {
public:
  Replies() : stream_(fdopen(dup(STDOUT_FILENO), "w")) { dup2(STDERR_FILENO, STDOUT_FILENO); }

  void send(const Reply &reply) const {
    if (!stream_ || std::fputs((encode(reply) + '\n').c_str(), stream_) == EOF ||
        std::fflush(stream_) == EOF)
      _exit(1);
  }

private:
  std::FILE *stream_;
};

void answerRequests(Machine &machine, const Image &image, const Replies &replies) {
  for (std::string line; std::getline(std::cin, line);) {
    try {
      replies.send(perform(machine, image, decodeCall(line),
                           [&](const Progress &progress) { replies.send(progress); }));
    } catch (const Fault &fault) {
      replies.send(Failure{fault.what(), fault.exhausted});
    }
  }
}

} // namespace

int serve(int argc, char **argv, MachineFactory makeMachine) {
#ifdef __linux__
  // A simulation can take hours, and must not outlive a client that was killed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  std::ios::sync_with_stdio(false);
  const Replies replies;
  try {
    if (argc < 2)
      throw Fault(
          "usage: SIMULATOR [OPTION...] IMAGE, with one JSON request on each line of input");
    for (const std::string &option : std::vector<std::string>(argv + 1, argv + argc - 1))
      if (option != "--external-ram")
        throw Fault("there is no option '" + option + "'; the only one is --external-ram");
    const std::unique_ptr<Machine> machine = makeMachine(/*externalRam=*/argc > 2);
    const Image image = machine::readImage(argv[argc - 1], machine::Demand::Linked);
    replies.send(install(*machine, image));
    answerRequests(*machine, image, replies);
    return 0;
  } catch (const Fault &fault) {
    replies.send(Failure{fault.what()});
  } catch (const machine::BadImage &bad) {
    replies.send(Failure{bad.problem});
  }
  return 2;
}

} // namespace atomc::simulator
