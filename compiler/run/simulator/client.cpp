#include "run/simulator/client.h"

#include <llvm/ADT/ScopeExit.h>

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace atomc::simulator {

Client::Client(const std::string &executable, const std::string &image,
               const std::vector<std::string> &options) {
  std::vector<std::string> command{executable};
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(image);
  try {
    start(std::move(command));
    const Reply reply = receive();
    const auto *greeting = std::get_if<Greeting>(&reply);
    if (!greeting || greeting->version != protocolVersion)
      throw Fault("'" + executable + "' belongs to another version of atomc");
    greeting_ = *greeting;
  } catch (...) {
    stop();
    throw;
  }
}

Client::~Client() {
  stop();
}

Outcome Client::call(const Call &call, const ProgressHandler &onProgress) {
  send(encode(call) + '\n');
  for (;;) {
    Reply reply = receive();
    if (auto *outcome = std::get_if<Outcome>(&reply))
      return std::move(*outcome);
    if (const auto *progress = std::get_if<Progress>(&reply); progress && onProgress)
      onProgress(*progress);
  }
}

void Client::start(std::vector<std::string> command) {
  // A socket pair, unlike a pipe, can be written to without SIGPIPE once the simulator has died.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Fault(std::string("cannot connect to a simulator: ") + std::strerror(errno));
  socket_ = ends[0];

  const auto closeOtherEnd = llvm::make_scope_exit([&] { close(ends[1]); });
  try {
    process_.emplace(std::move(command), ends[1], ends[1], STDERR_FILENO);
  } catch (const std::system_error &failure) {
    throw Fault(failure.what());
  }
}

void Client::stop() {
  if (socket_ >= 0)
    close(socket_);
  // It may be in the middle of a long call, and it has nothing to save.
  process_.reset();
}

void Client::send(const std::string &line) const {
  for (std::size_t sent = 0; sent < line.size();) {
    const ssize_t count = ::send(socket_, line.data() + sent, line.size() - sent, MSG_NOSIGNAL);
    if (count >= 0)
      sent += count;
    else if (errno != EINTR)
      throw Fault("the simulator has stopped", /*exhausted=*/true);
  }
}

Reply Client::receive() {
  std::size_t end = received_.find('\n');
  while (end == std::string::npos) {
    std::array<char, 16384> chunk;
    const ssize_t count = read(socket_, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR)
      continue;
    if (count <= 0)
      throw Fault("the simulator stopped without an answer", /*exhausted=*/true);
    received_.append(chunk.data(), count);
    end = received_.find('\n', received_.size() - count);
  }
  const std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  Reply reply = decodeReply(line);
  if (const auto *failure = std::get_if<Failure>(&reply))
    throw Fault(failure->message, failure->exhausted);
  return reply;
}

} // namespace atomc::simulator
