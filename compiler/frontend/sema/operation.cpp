#include "frontend/sema/operation.h"

#include "curves/curve_file.h"
#include "frontend/sema/operation_values.h"
#include "ir/suited_curves.h"
#include "support/diagnostic.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace atomc::sema {
namespace {

constexpr std::size_t maxOperationInputs = 12;
constexpr std::size_t maxConditionsOfAKind = 256;

class OperationChecker : OperationValues {
public:
  OperationChecker(const syntax::Schedule &ast, ExpressionChecker &expressions,
                   BodyChecker &checker)
      : OperationValues(expressions, checker), ast_(ast), header_(ast.operation.value()) {}

  void check(const ReadCallee &readCallee) {
    schedule_.name = ast_.name.text();
    schedule_.where = ast_.name;
    schedule_.operation = operation_;
    checkClauses();
    checkBufferNames();
    declareOperandSize();
    for (const syntax::Buffer &input : header_.inputs)
      addInput(input);
    describeOutput();
    readCallees(ast_.uses, readCallee, functionNames());
    for (const syntax::Stmt &definition : header_.definitions)
      declaration(definition);
    for (const syntax::Expr &requirement : ast_.requirements)
      requirement.forEachJoinedBy(Op::And, [&](const syntax::Expr &side) {
        addTest(ir::Test::Kind::Requirement, condition(side), side.where);
      });

    place_ = Place::Body;
    const std::vector<VariableId> witnesses = body();

    restateDefinitions();
    place_ = Place::Assumption;
    for (const syntax::Expr &assumption : ast_.assumptions)
      addConditions(assumption, operation_->assumptions);
    place_ = Place::Postcondition;
    specification(witnesses);
    builder_.finish(operation_->output.fields.front().value.value());
    checkCurve();
  }

private:
  using Encoding = ir::Field::Encoding;

  void checkClauses() {
    if (ast_.leaksRounds || ast_.leaksDrain || !ast_.resists.empty())
      throw Error(ast_.name, "an operation has no 'leaks' or 'resists' of its own",
                  "remove the clause: it takes on the leaks of the schedules that it calls");
    if (ast_.computes.empty() && header_.postconditions.empty())
      throw Error(ast_.name, "the operation does not say what it computes",
                  "add 'computes VALUE', or 'ensures CONDITION' of its inputs and its result");
    operation_->declaresFailure = ast_.mayFail;
    if (header_.curve)
      operation_->curve = header_.curve->text();
  }

  void checkCurve() const {
    if (!header_.curve)
      return;
    const std::optional<curves::Curve> curve = curves::findNamedCurve(header_.curve->text());
    if (!curve)
      throw Error(*header_.curve, "there is no curve named " + quote(header_.curve->text()),
                  "docs/curves.md lists the names; without 'for', the curve is chosen by --curve");
    for (VariableId id = 0; id < schedule_.variables.size(); ++id)
      if (!ir::suitsCurve(schedule_, id, *curve))
        throw Error(schedule_.valueOf(id).where,
                    "this is for another kind of curve than " + quote(header_.curve->text()) +
                        ", which is " + curves::nameOf(curve->form),
                    "'point_at' needs a Montgomery curve, and a 'group' schedule takes any");
  }

  /// Each is a parameter in C, and has a macro in upper case.
  void checkBufferNames() const {
    if (header_.inputs.size() > maxOperationInputs)
      throw Error(header_.inputs[maxOperationInputs].name,
                  "an operation has at most " + std::to_string(maxOperationInputs) + " inputs",
                  "join some as in 'signature: (r: scalar, s: scalar)'");
    std::set<std::string> taken{llvm::StringRef(header_.output.name.text()).upper()};
    for (const syntax::Buffer &input : header_.inputs)
      if (!taken.insert(llvm::StringRef(input.name.text()).upper()).second)
        throw Error(input.name,
                    "another input, or the result, has the name " + quote(input.name.text()),
                    "choose one that differs in more than its case");
  }

  /// The first new name that stands alone in brackets is the size that --bits gives.
  void declareOperandSize() {
    for (const syntax::Buffer &buffer :
         llvm::concat<const syntax::Buffer>(header_.inputs, llvm::ArrayRef(header_.output)))
      for (const syntax::Field &field : buffer.fields)
        if (field.size && field.size->isName() && !scope_.lookUp(field.size->head.text()) &&
            !llvm::is_contained({"order", "cofactor", "generator"}, field.size->head.text()))
          return declare(field.size->head, builder_.scalar(Op::OperandBytes, {}, field.size->head));
  }

  ir::Field describe(const syntax::Field &written) {
    const SourceRange where = written.where;
    const bool little = written.words.size() == 2 && written.words[0].text() == "little";
    const std::string_view type =
        written.words.size() == (little ? 2 : 1) ? written.words.back().text() : "";
    ir::Field field{.name = std::string(written.name.text()),
                    .encoding = little ? Encoding::LittleEndian : Encoding::BigEndian,
                    .where = written.name};
    const auto coordinateBytes = [&] {
      return bytesFor(curveNumber(ir::CurveNumber::FieldBits, where), where);
    };
    if (type == "bytes" && written.size) {
      field.bytes = scalar(*written.size);
      requireSize(*field.bytes, written.size->where, "a length");
    } else if (type == "bytes" && written.hasBrackets && !little) {
      field.encoding = Encoding::AnyLength;
    } else if (type == "scalar" && !written.hasBrackets) {
      const VariableId order = curveNumber(ir::CurveNumber::Order, where);
      field.bytes = bytesFor(builder_.scalar(Op::Length, {order}, where), where);
    } else if (type == "coordinate" && !written.hasBrackets) {
      field.bytes = coordinateBytes();
    } else if (type == "point" && !written.hasBrackets && !little) {
      field.encoding = Encoding::Point;
      field.bytes = builder_.scalar(Op::Multiply, {literal(2, where), coordinateBytes()}, where);
    } else if (type == "bool" && !written.hasBrackets && !little) {
      field.encoding = Encoding::Truth;
    } else {
      throw Error(
          where, quote(where.text()) + " is no encoding",
          "write 'bytes[LENGTH]', 'scalar' or 'coordinate', each perhaps after 'little'; or "
          "'point', 'bytes[]' for any length, or 'bool' for a result");
    }
    return field;
  }

  void addInput(const syntax::Buffer &written) {
    using enum ir::Buffer::Secrecy;
    ir::Buffer input{std::string(written.name.text()), written.secret     ? Key
                                                       : written.isPublic ? Public
                                                                          : Data};
    for (const syntax::Field &each : written.fields) {
      ir::Field &field = input.fields.emplace_back(describe(each));
      if (field.encoding == Encoding::Truth)
        throw Error(each.where, "only a result is a 'bool'", "pass it as 'bytes[1]'");
      if (field.encoding == Encoding::AnyLength && written.fields.size() > 1)
        throw Error(each.where, "a field of any length must be an input of its own",
                    "take it out of the parentheses");
      const unsigned index = schedule_.parameters.size();
      const bool isPoint = field.encoding == Encoding::Point;
      const ir::Type type = isPoint ? ir::Type::Element : ir::Type::Scalar;
      schedule_.parameters.push_back(
          {.name = field.name, .type = type, .secret = !written.isPublic, .where = each.name});
      if (field.encoding == Encoding::AnyLength) {
        digests_.emplace(each.name.text(), index);
        declare(each.name, literal(0, each.name));
        continue;
      }
      ir::Expr read{
          .op = isPoint ? Op::Base : Op::Scalar, .type = type, .where = each.name, .index = index};
      if (!isPoint)
        read.operands = {{.op = Op::Load, .type = type, .variable = field.bytes.value()}};
      field.value = builder_.add(std::move(read));
      declare(each.name, *field.value);
    }
    operation_->inputs.push_back(std::move(input));
  }

  void describeOutput() {
    const syntax::Buffer &written = header_.output;
    if (written.secret || written.isPublic)
      throw Error(written.name, "a result is marked neither 'secret' nor 'public'",
                  "remove the word: the code keeps every result secret, and no status");
    operation_->output.name = written.name.text();
    std::set<std::string_view> names;
    for (const syntax::Field &each : written.fields) {
      if (!names.insert(each.name.text()).second)
        throw Error(each.name, "the result has two fields named " + quote(each.name.text()),
                    "rename one");
      const Encoding encoding = operation_->output.fields.emplace_back(describe(each)).encoding;
      if (encoding == Encoding::AnyLength ||
          (encoding == Encoding::Truth && written.fields.size() > 1))
        throw Error(each.where, "a result has a fixed length, or is one 'bool'",
                    "write it as in 'bytes[32]'");
    }
  }

  void addTest(ir::Test::Kind kind, VariableId holds, SourceRange where) {
    takeOverTests();
    requireRoom(operation_->tests.size(), where);
    operation_->tests.push_back({{holds, where}, kind});
  }

  static void requireRoom(std::size_t conditions, SourceRange where) {
    if (conditions >= maxConditionsOfAKind)
      throw Error(where,
                  "an operation has more than the limit of " +
                      std::to_string(maxConditionsOfAKind) + " such conditions",
                  "leave out those that follow from the others");
  }

  /// Those of the wrappers that were inlined.
  void takeOverTests() {
    for (const ir::Expr &each : std::exchange(schedule_.scalarRequirements, {})) {
      const bool mirrored = each.op == Op::Greater || each.op == Op::LessEqual;
      const bool equality = each.op == Op::Equal || each.op == Op::NotEqual;
      VariableId holds =
          builder_.scalar(equality ? Op::Equal : Op::Less,
                          {each.input(mirrored ? 1 : 0), each.input(mirrored ? 0 : 1)}, each.where);
      if (llvm::is_contained({Op::NotEqual, Op::LessEqual, Op::GreaterEqual}, each.op))
        holds = builder_.scalar(Op::Not, {holds}, each.where);
      // The caller has not been told of it, so it must follow from what the operation requires.
      operation_->tests.push_back({{holds, each.where}, ir::Test::Kind::Check});
    }
    for (const ir::Expr &each : std::exchange(schedule_.checks, {}))
      operation_->tests.push_back(
          {{builder_.scalar(Op::Equal, {each.input(0), each.input(1)}, each.where), each.where},
           ir::Test::Kind::Check});
  }

  void addConditions(const syntax::Expr &all, std::vector<ir::Condition> &list) {
    all.forEachJoinedBy(Op::And, [&](const syntax::Expr &side) {
      requireRoom(list.size(), side.where);
      list.push_back({condition(side), side.where});
    });
  }

  /// Gives the values of the names after `for some`.
  std::vector<VariableId> body() {
    if (ast_.body.empty() || ast_.body.back().kind != StmtKind::Return)
      throw Error(ast_.closingBrace, "the operation ends without a result",
                  "make 'return VALUE;' its last statement");
    scope_.enterBlock();
    for (const syntax::Stmt &stmt : llvm::drop_end(ast_.body))
      statement(stmt);
    giveOutput(ast_.body.back().values[0]);
    takeOverTests();
    std::vector<VariableId> witnesses;
    for (const SourceRange name : header_.witnesses) {
      const syntax::Expr read{.kind = Kind::Reference, .head = name, .where = name};
      const Symbol &symbol = scope_.find(name);
      witnesses.push_back(symbol.kind == Symbol::Kind::Variable ? named_.at(symbol.variable)
                                                                : scalar(read));
    }
    scope_.leaveBlock();
    return witnesses;
  }

  void statement(const syntax::Stmt &stmt) {
    if (stmt.kind == StmtKind::Check) {
      addTest(ir::Test::Kind::Check, condition(stmt.values[0]), stmt.where);
    } else if (stmt.kind == StmtKind::FailIf) {
      if (!ast_.mayFail)
        throw Error(stmt.where, "'fail if' needs 'may fail'", "add that clause to the header");
      addTest(ir::Test::Kind::Failure,
              builder_.scalar(Op::Not, {condition(stmt.values[0])}, stmt.where), stmt.where);
    } else if (stmt.kind == StmtKind::If) {
      const std::optional<bool> holds = constantCondition(stmt.values[0]);
      if (!holds)
        throw Error(stmt.values[0].where, "an operation branches only on a 'const'",
                    "choose between values with 'c ? a : b', or join conditions with 'or'");
      scope_.enterBlock();
      for (const syntax::Stmt &inner : *holds ? stmt.body : stmt.otherwise)
        statement(inner);
      scope_.leaveBlock();
    } else if (!declaration(stmt)) {
      throw Error(
          stmt.where,
          "an operation has only 'const', 'let', 'reg', 'check', 'fail if', 'if' and a final "
          "'return'",
          "name each value once, and leave loops to the schedules that it calls");
    }
  }

  /// One expression for each field of the output.
  llvm::ArrayRef<syntax::Expr> partsOfOutput(const syntax::Expr &all) const {
    const llvm::ArrayRef<syntax::Expr> parts =
        all.kind == Kind::Tuple ? llvm::ArrayRef(all.operands) : llvm::ArrayRef(all);
    if (const std::size_t wanted = operation_->output.fields.size(); parts.size() != wanted)
      throw Error(all.where,
                  "the result has " + std::to_string(wanted) +
                      (wanted == 1 ? " field" : " fields") + ", and this gives " +
                      std::to_string(parts.size()),
                  "give a value for each, as in '(r, s)'");
    return parts;
  }

  void giveOutput(const syntax::Expr &all) {
    for (auto [field, part] : llvm::zip(operation_->output.fields, partsOfOutput(all))) {
      field.value = field.encoding == Encoding::Truth   ? condition(part)
                    : field.encoding == Encoding::Point ? element(part)
                                                        : scalar(part);
      if (field.encoding != Encoding::Point)
        continue;
      if (ir::modulusOf(schedule_, *field.value))
        throw Error(part.where, "the result is a point, and this is a residue",
                    "declare it as 'bytes[LENGTH]', and return 'lift(...)'");
      requireOrdinate(*field.value, part.where, "the result has one");
    }
  }

  /// A wrapper is inlined, and gives the power only if the proof shows so. A specification that
  /// named its code would be met by a wrong result too, and an assumption could rule out its draws.
  /// So from here on, such a call in the header is the power.
  void restateDefinitions() {
    place_ = Place::Restatement;
    std::set<std::string_view> restated;
    const auto readsWrapper = [&](const auto &self, const syntax::Expr &expr) -> bool {
      const ir::Callee *callee = findCallee(expr);
      return (callee && callee->schedule.isWrapper()) ||
             (expr.kind == Kind::Reference && restated.contains(expr.head.text())) ||
             llvm::any_of(expr.operands,
                          [&](const syntax::Expr &each) { return self(self, each); });
    };
    for (const syntax::Stmt &definition : header_.definitions) {
      const syntax::Expr &value = definition.values.front();
      if (definition.kind == StmtKind::Const || !readsWrapper(readsWrapper, value))
        continue;
      restated.insert(definition.name.text());
      named_.at(scope_.find(definition.name).variable) =
          definition.kind == StmtKind::Reg ? element(value) : scalar(value);
    }
  }

  void specification(const std::vector<VariableId> &witnesses) {
    const std::vector<ir::Field> &fields = operation_->output.fields;
    for (const syntax::Expr &all : ast_.computes)
      for (const auto [field, part] : llvm::zip(fields, partsOfOutput(all)))
        operation_->postconditions.push_back(
            {field.encoding == Encoding::Truth
                 ? builder_.scalar(Op::Equal, {*field.value, condition(part)}, part.where)
                 : equals(*field.value, part, part.where),
             part.where});
    if (header_.postconditions.empty())
      return;
    for (const ir::Field &field : fields)
      declare(field.where, *field.value);
    std::set<std::string_view> declared;
    for (const auto [name, value] : llvm::zip(header_.witnesses, witnesses))
      if (declared.insert(name.text()).second)
        declare(name, value);
    for (const syntax::Expr &postcondition : header_.postconditions)
      addConditions(postcondition, operation_->postconditions);
  }

  const syntax::Schedule &ast_;
  const syntax::Operation &header_;
  std::shared_ptr<ir::Operation> operation_ = std::make_shared<ir::Operation>();
};

} // namespace

void checkOperation(const syntax::Schedule &ast, ExpressionChecker &expressions,
                    BodyChecker &checker, const ReadCallee &readCallee) {
  OperationChecker(ast, expressions, checker).check(readCallee);
}

} // namespace atomc::sema
