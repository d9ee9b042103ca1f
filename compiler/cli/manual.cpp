#include "cli/manual.h"

#include "support/files.h"
#include "support/version.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace atomc::cli {
namespace {

struct Example {
  const char *purpose;
  std::vector<const char *> commands;
};

/// By command, and under "" for atomc itself. The tests run each command's in an empty folder.
const std::vector<Example> &examplesOf(llvm::StringRef command) {
  static const std::map<llvm::StringRef, std::vector<Example>> examples{
      {"",
       {{"Prove a schedule of the library, and compile it for RSA-2048",
         {"atomc verify montgomery_ladder",
          "atomc compile montgomery_ladder --bits 2048 -o out"}}}},
      {"amns",
       {{"Find a system for a prime, and compute in it",
         {"atomc amns --prime 0xffffffffffffffc5 -o p.amns",
          "atomc compile montgomery_ladder --amns p.amns -o out"}}}},
      {"atomize",
       {{"Remove the secret branch of square-and-multiply",
         {"atomc atomize square_and_multiply -o atomic.sched"}}}},
      {"audit",
       {{"Audit what was compiled for a microcontroller",
         {"atomc compile montgomery_ladder --bits 256 --target cortex-m4 -o out",
          "atomc audit out"}}}},
      {"compile",
       {{"C for any modulus of 2048 bits",
         {"atomc compile fixed_window --bits 2048 --name rsa_power -o out"}},
        {"Scalar multiplication on P-256, for a Cortex-M4",
         {"atomc compile fixed_window --curve p256 --target cortex-m4 --name p256_mul -o out"}}}},
      {"explain",
       {{"Compare the costs and the leaks of two schedules",
         {"atomc explain montgomery_ladder square_always_rtl"}}}},
      {"fault",
       {{"Skip each instruction of a checked ladder on a Cortex-M4",
         {"atomc fault checked_ladder --target cortex-m4 --bits 64 --exponent-bits 8"}}}},
      {"list", {{"The protected schedules for modular exponentiation", {"atomc list modexp"}}}},
      {"man", {{"Write the page that 'man atomc' shows", {"atomc man -o atomc.1"}}}},
      {"run",
       {{"2790 ** 413 mod 3233",
         {"atomc run square_always_rtl --modulus 3233 --base 2790 --exponent 413"}},
        {"Count the cycles on an ATmega2560",
         {"atomc run fixed_window --modulus 3233 --base 2790 --exponent 413 --target avr "
          "--json"}}}},
      {"trace",
       {{"Attack simulated traces of a ladder on a Cortex-M4",
         {"atomc trace montgomery_ladder --target cortex-m4 --modulus 0xfffffffb"}}}},
      {"verify",
       {{"Prove a schedule, and keep the proof for another solver",
         {"atomc verify square_always_rtl --proof proof"}},
        {"Check that compiled files still come from their source",
         {"atomc compile montgomery_ladder --bits 2048 --name power -o out",
          "atomc verify --manifest out/power.json"}}}}};
  const auto found = examples.find(command);
  return (found == examples.end() ? examples.begin() : found)->second;
}

constexpr std::array exitStatuses{
    "done; every claim is proved",
    "a claim is refuted, an audit found a leak, or the generated function returned an error",
    "bad usage or bad input", "nothing is refuted, but a claim is unknown"};

constexpr const char *conventions =
    "FILE is a path, or the name of a schedule that 'atomc list' shows. Numbers are decimal or\n"
    "0x hexadecimal, or as OpenSSL prints them, and @PATH reads one from a file.\n";

std::string roffText(llvm::StringRef text) {
  std::string out = "\\&";
  for (const char letter : text)
    out += letter == '-'    ? "\\-"
           : letter == '\\' ? "\\e"
           : letter == '\'' ? "\\(aq"
           : letter == '\n' ? " "
                            : std::string(1, letter);
  return out + '\n';
}

std::string roffExamples(llvm::StringRef command) {
  std::string out;
  for (const Example &example : examplesOf(command)) {
    out += ".PP\n" + roffText(example.purpose + std::string(":")) + ".IP\n.EX\n";
    for (const char *line : example.commands)
      out += roffText(line);
    out += ".EE\n";
  }
  return out;
}

std::string roffCommand(const cl::SubCommand &command) {
  std::string usage = "atomc " + command.getName().str();
  for (const cl::Option *operand : command.PositionalOpts)
    usage += ' ' + operand->HelpStr.str();
  std::string out = ".SS\n" + roffText(usage) + roffText(command.getDescription().str() + '.');

  std::map<std::string, const cl::Option *> options;
  for (const auto &[name, option] : command.OptionsMap)
    if (option->Subs.count(&command) > 0)
      options[name.lower() + name.str()] = option;
  for (const auto &[key, option] : options) {
    std::string spelling = (option->ArgStr.size() == 1 ? "-" : "--") + option->ArgStr.str();
    if (!option->ValueStr.empty())
      spelling += ' ' + option->ValueStr.str();
    out += ".TP\n.B\n" + roffText(spelling) + roffText(option->HelpStr);
  }
  return out + roffExamples(command.getName());
}

std::string manPage() {
  std::string out = ".TH ATOMC 1 \"\" \"atomc " + std::string(version()) +
                    "\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\natomc \\- " + overview +
                    "\n.SH SYNOPSIS\n.B atomc\nCOMMAND [OPTION...]\n.br\n.B atomc\n" +
                    roffText("[COMMAND] --help") + ".br\n.B atomc\n" + roffText("--version") +
                    ".SH DESCRIPTION\n" + roffText(conventions) + roffExamples("") +
                    ".SH COMMANDS\n";
  std::map<llvm::StringRef, const cl::SubCommand *> commands;
  for (const cl::SubCommand *command : cl::getRegisteredSubcommands())
    if (!command->getName().empty())
      commands[command->getName()] = command;
  for (const auto &[name, command] : commands)
    out += roffCommand(*command);
  out += ".SH EXIT STATUS\n";
  for (const auto &[status, meaning] : llvm::enumerate(exitStatuses))
    out += ".TP\n.B " + std::to_string(status) + '\n' + roffText(meaning);
  return out + ".SH ENVIRONMENT\n.TP\n.B CC\n" +
         roffText("The C compiler that 'atomc run' uses for the host.") + ".SH SEE ALSO\n" +
         roffText("The manual in share/doc/atomc, and the library's sources in share/atomc, both "
                  "under the installation's prefix.");
}

class ManCommand : public Command {
public:
  ManCommand() : Command("man", "Write the help of every command as a man page") {}

  ExitStatus run() override {
    if (output_.given())
      writeFile(output_, manPage());
    else
      llvm::outs() << manPage();
    return ExitStatus::Done;
  }

private:
  Text output_{subcommand, "o", "OUT", "The file to write; standard output by default"};
};

} // namespace

std::string helpEpilogue(llvm::StringRef command) {
  std::string out = "\nEXAMPLES:\n";
  for (const Example &example : examplesOf(command)) {
    out += std::string("\n  # ") + example.purpose + '\n';
    for (const char *line : example.commands)
      out += std::string("  ") + line + '\n';
  }
  if (&examplesOf(command) != &examplesOf(""))
    return out;
  out += std::string("\n") + conventions + "\nEXIT STATUS:\n\n";
  for (const auto &[status, meaning] : llvm::enumerate(exitStatuses))
    out += "  " + std::to_string(status) + "  " + meaning + '\n';
  return out;
}

std::unique_ptr<Command> makeManCommand() {
  return std::make_unique<ManCommand>();
}

} // namespace atomc::cli
