#include "check/correct/processor.h"

#include "targets/isa/x86-64/kernels/assembly.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/TargetParser/Host.h>

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <utility>

namespace atomc::audit::exact {
namespace {

constexpr rlim_t secondsForChild = 2;
constexpr std::uint8_t guardByte = 0xa5;
/// The child's descriptor of its socket.
constexpr int childSocket = 0;

/// From here on, any system call but a read or a write of that socket ends the process.
bool confineToSocket() {
  std::array<sock_filter, 9> steps{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, 6),
       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, childSocket, 0, 4),
       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_read, 1, 0),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 0, 1),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)}};
  const sock_fprog program{steps.size(), steps.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

[[noreturn]] void loseProcessor() {
  throw simulator::Fault("this machine cannot run it", /*exhausted=*/true);
}

} // namespace

/// The memory that both processes see.
struct Processor::Exchange {
  std::uint32_t function;
  std::array<Bits, 6> arguments;
  Bits result;
  std::array<std::uint8_t, 1 << 20> buffers;
};

Processor::Processor(const machine::Image &image) : image_(image) {
  void *shared =
      mmap(nullptr, sizeof(Exchange), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  if (shared == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    loseProcessor();
  exchange_ = static_cast<Exchange *>(shared);
  child_ = fork();
  if (child_ == 0) {
    close(ends[0]);
    serve(ends[1]);
  }
  close(ends[1]);
  socket_ = ends[0];
}

Processor::~Processor() {
  if (child_ > 0) {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }
  close(socket_);
  munmap(exchange_, sizeof(Exchange));
}

Bits Processor::features() {
  const llvm::StringMap<bool> has = llvm::sys::getHostCPUFeatures();
  const auto bitIf = [](bool present, Bits feature) { return present ? feature : 0; };
  return bitIf(has.lookup("bmi2") && has.lookup("adx"), target::x86::MulxAdx) |
         bitIf(has.lookup("avx2"), target::x86::Avx2) |
         bitIf(has.lookup("pclmul"), target::x86::Pclmul);
}

void Processor::serve(int socket) const {
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGSYS, SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, SIG_DFL);
  const rlimit time{secondsForChild, secondsForChild};
  const std::span<const std::uint8_t> text = image_.codeAt(0);
  void *code =
      mmap(nullptr, text.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED)
    _exit(1);
  llvm::copy(text, static_cast<std::uint8_t *>(code));
  if (mprotect(code, text.size(), PROT_READ | PROT_EXEC) != 0 ||
      setrlimit(RLIMIT_CPU, &time) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0 ||
      dup2(socket, childSocket) < 0 || !confineToSocket())
    _exit(1);
  for (char token = 0; read(childSocket, &token, 1) == 1;) {
    const auto function = reinterpret_cast<Bits (*)(Bits, Bits, Bits, Bits, Bits, Bits)>(
        static_cast<std::uint8_t *>(code) + exchange_->function);
    exchange_->result = std::apply(function, exchange_->arguments);
    if (write(childSocket, &token, 1) != 1)
      break;
  }
  _exit(0);
}

/// Right code may run out of time, or meet an instruction that this machine lacks.
void Processor::reportEnd() {
  int status = 0;
  if (child_ > 0 && waitpid(std::exchange(child_, 0), &status, 0) > 0 && WIFSIGNALED(status) &&
      (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGBUS))
    throw simulator::Fault("it touches memory that is not its own");
  loseProcessor();
}

Replay Processor::call(const simulator::Call &call) {
  const machine::Symbol *function = image_.find(call.function);
  std::vector<std::size_t> starts;
  std::size_t end = 0;
  for (const simulator::Bytes &buffer : call.buffers)
    end = starts.emplace_back(llvm::alignTo(end + call.guardBytes, 8)) + buffer.size();
  end += call.guardBytes;
  if (!function || end > exchange_->buffers.size() ||
      call.arguments.size() > exchange_->arguments.size())
    loseProcessor();

  std::uint8_t *const memory = exchange_->buffers.data();
  std::fill_n(memory, end, guardByte);
  for (const auto &[buffer, start] : llvm::zip(call.buffers, starts))
    llvm::copy(buffer, memory + start);
  for (const auto &[index, argument] : llvm::enumerate(call.arguments)) {
    const auto *pointer = std::get_if<simulator::Pointer>(&argument);
    exchange_->arguments[index] =
        pointer ? reinterpret_cast<Bits>(memory + starts.at(pointer->buffer) + pointer->offset)
                : std::get<simulator::Integer>(argument).value;
  }
  exchange_->function = function->address;
  char token = 0;
  if (send(socket_, &token, 1, MSG_NOSIGNAL) != 1)
    reportEnd();
  // A child that waits for its socket uses none of its time.
  pollfd answer{.fd = socket_, .events = POLLIN};
  if (llvm::sys::RetryAfterSignal(-1, ::poll, &answer, 1, 2000 * secondsForChild) != 1)
    loseProcessor();
  if (read(socket_, &token, 1) != 1)
    reportEnd();

  // Nothing counts the instructions. Those of a product grow with the square of its operands.
  Replay replay{.result = call.resultBytes != 0 ? exchange_->result : 0,
                .instructions = end * end / 256};
  for (const auto &[buffer, start] : llvm::zip(call.buffers, starts)) {
    replay.buffers.emplace_back(memory + start, memory + start + buffer.size());
    std::fill_n(memory + start, buffer.size(), guardByte);
  }
  if (std::count(memory, memory + end, guardByte) != static_cast<std::ptrdiff_t>(end))
    throw simulator::Fault("it writes outside its buffers");
  return replay;
}

} // namespace atomc::audit::exact
