#pragma once

#include "frontend/sema/expressions.h"

#include <llvm/ADT/STLFunctionalExtras.h>

/// How the arguments of a call become the parameters of a procedure.
namespace atomc::sema {

class BodyChecker;

/// Whether the operator's value follows from its operands and from the state.
bool isDetermined(ir::Op op);
/// Whether evaluating it again gives the same value, and performs no register operation.
bool isRepeatable(const ir::Expr &expr);
bool reads(const ir::Expr &expr, llvm::function_ref<bool(ir::VariableId)> variables);
/// Declares a variable that no text can name, with this value, and gives a read of it.
ir::Expr keep(ir::Expr value, std::string name, ir::Schedule &schedule, ir::Block &out);

/// Throws Error for what is wrong with a procedure whatever its arguments are.
void checkSignature(const syntax::Procedure &procedure);
std::vector<ir::Type> resultTypes(const syntax::Procedure &procedure);

/// Where the statements of a call go. A call inside an expression has no such place.
struct CallSite {
  BodyChecker *checker = nullptr;
  ir::Block *out = nullptr;
};

/// Checks the arguments in the caller's scope, then runs `body` in that of the procedure. An Error
/// from inside the procedure gains a note that shows the call.
void enterProcedure(const Procedure &procedure, const syntax::Expr &call,
                    ExpressionChecker &expressions, CallSite site, llvm::function_ref<void()> body);

} // namespace atomc::sema
