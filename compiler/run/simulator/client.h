#pragma once

#include "run/simulator/protocol.h"
#include "support/cleanup.h"

#include <functional>
#include <optional>

namespace atomc::simulator {

using ProgressHandler = std::function<void(const Progress &)>;

/// A simulator process with one image loaded. Whatever goes wrong is thrown as a Fault; after a
/// fault of the simulated program, further calls work.
class Client {
public:
  /// Runs `executable options... image`, where the image is a linked ELF file.
  Client(const std::string &executable, const std::string &image,
         const std::vector<std::string> &options = {});
  ~Client();
  Client(const Client &) = delete;
  Client &operator=(const Client &) = delete;

  const Greeting &greeting() const { return greeting_; }

  Outcome call(const Call &call, const ProgressHandler &onProgress = {});

private:
  void start(std::vector<std::string> command);
  void stop();
  void send(const std::string &line) const;
  Reply receive();

  int socket_ = -1;
  std::optional<Child> process_;
  std::string received_;
  Greeting greeting_;
};

} // namespace atomc::simulator
