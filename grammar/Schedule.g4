// The schedule language. docs/language.md gives its meaning.
//
// Two tokens of lookahead decide everything, so the parser runs in ANTLR's fast SLL mode. The rules
// accept a little more than the language does, where a later stage can explain the mistake better.
grammar Schedule;

file
  : item* EOF
  ;

item
  : importItem
  | constant
  | procedure
  | schedule
  | operation
  | formulaSet
  ;

importItem
  : 'import' name ';'
  ;

constant
  : keyword=('const' | 'matrix') name ('[' size=expression ']')? ('=' initializer)? ';'
  ;

procedure
  : 'proc' title=(Identifier | 'operation' | 'ensures') '(' (formal (',' formal)* ','?)? ')' ('->' results)? block
  ;

formal
  : (inout='inout')? name ':' formalType ('[' size=expression ']')?
  ;

formalType
  : 'int' | 'ring' | 'group' | 'const' | 'matrix' | 'bits'
  ;

results
  : resultType
  | '(' resultType (',' resultType)* ','? ')'
  ;

resultType
  : 'int' | 'ring' | 'group'
  ;

schedule
  : 'schedule' name '(' (parameter (',' parameter)* ','?)? ')' '->' (algebra | point='point') clause* block
  ;

parameter
  : name ':' (secret='secret' | isPublic='public')? (algebra | coordinates | 'bits' '[' length=name ']')
  ;

// A point, by its coordinates or, as a base, by its curve.
coordinates
  : form=Identifier '(' expression (',' expression)* ','? ')'
  ;

algebra
  : 'ring'
  | 'group'
  ;

clause
  : keyword=('computes' | 'requires' | 'assumes') expression
  | keyword='uses' use
  | keyword='leaks' ('rounds' | drain='drain')
  | keyword='may' 'fail'
  | keyword='resists' properties+=Identifier (',' properties+=Identifier)* ','?
  ;

operation
  : 'operation' title=name ('for' curve=name)? '(' (inputs+=buffer (',' inputs+=buffer)* ','?)? ')'
    '->' output=buffer operationClause* block
  ;

buffer
  : name ':' (secret='secret' | isPublic='public')? (encoding | '(' field (',' field)* ','? ')')
  ;

field
  : name ':' encoding
  ;

// Such as `point`, `scalar` or `little bytes[32]`.
encoding
  : words+=(Identifier | 'point' | 'bits' | 'ring' | 'group' | 'int')+ (open='[' size=expression? ']')?
  ;

operationClause
  : clause
  | keyword='ensures' expression ('for' some=Identifier name (',' name)*)?
  | keyword=('let' | 'reg') name '=' expression
  ;

formulaSet
  : 'formulas' title=name 'for' form=Identifier '(' first=name ',' second=name ')' formulaClause*
    formulaBlock
  ;

formulaClause
  : keyword=('requires' | 'neutral') expression
  | keyword='coordinates' bindings
  ;

formulaBlock
  : '{' declaration* formula* '}'
  ;

formula
  : 'formula' name bindings 'computes' expression block
  ;

bindings
  : '(' binding (',' binding)* ','? ')'
  ;

binding
  : left=expression ('=' right=expression)?
  ;

use
  : title=name '=' (literal=Number | value=name ('(' (use (',' use)* ','?)? ')')?)
  ;

block
  : '{' statement* '}'
  ;

statement
  : declaration
  | unpacking
  | assignments
  | callStatement
  | forLoop
  | atomicLoop
  | branch
  | queueDeclaration
  | queueAction
  | action
  | view
  ;

view
  : 'view' coordinates (',' claims+=expression)* ('for' some=Identifier name (',' name)*)?
    ('when' condition=expression)? ';'
  ;

declaration
  : keyword=('const' | 'matrix' | 'reg' | 'var' | 'let') name ('[' size=expression ']')?
    ('=' initializer)? ';'
  ;

unpacking
  : keyword=('reg' | 'var' | 'let') '(' name (',' name)* ','? ')' '=' expression ';'
  ;

initializer
  : expression
  | '[' (initializer (',' initializer)* ','?)? ']'
  ;

assignments
  : assignment ('||' assignment)* ';'
  ;

assignment
  : (reference | '(' reference (',' reference)* ','? ')') '=' expression
  ;

callStatement
  : function=(Identifier | 'operation' | 'ensures') '(' (expression (',' expression)* ','?)? ')' ';'
  ;

forLoop
  : 'for' name 'in' (reverse='reverse')? from=expression '..' to=expression invariant* block
  ;

atomicLoop
  : 'atomic' 'while' expression invariant* block
  ;

invariant
  : 'invariant' expression
  ;

branch
  : 'if' expression then=block ('else' (branch | otherwise=block))?
  ;

queueDeclaration
  : 'queue' title=name 'for' targets=name ('(' queueOption (',' queueOption)* ','? ')')? ';'
  ;

queueOption
  : name '=' expression
  ;

queueAction
  : keyword='push' name ':' expression ('if' expression)? ';'
  | keyword=('pop' | 'drain') name ';'
  ;

action
  : (keyword='check' | keyword='fail' 'if' | keyword='return') expression ';'
  ;

// Tightest first. Comparisons do not chain, and '**' stands only in what is claimed.
expression
  : literal=Number
  | function=(Identifier | 'operation' | 'ensures') '(' (expression (',' expression)* ','?)? ')'
  | reference
  | '(' inner=expression (',' others+=expression)* ')'
  | left=expression op='**' right=expression
  | op=('-' | 'not') right=expression
  | left=expression op=('*' | '/' | '%') right=expression
  | left=expression op=('+' | '-') right=expression
  | left=expression op=('<<' | '>>') right=expression
  | left=expression op='&' right=expression
  | left=expression op='^' right=expression
  | left=expression op='|' right=expression
  | left=expression op=('==' | '!=' | '<' | '<=' | '>' | '>=') right=expression
  | left=expression op='and' right=expression
  | left=expression op='or' right=expression
  | <assoc=right> left=expression op='?' middle=expression ':' right=expression
  ;

reference
  : name ('[' indices+=expression ('..' ends+=expression)? ']')*
  ;

// These words are keywords only where no name can stand.
name
  : Identifier
  | 'schedule' | 'secret' | 'public' | 'bits' | 'ring' | 'group'
  | 'computes' | 'requires' | 'leaks' | 'rounds' | 'may' | 'resists'
  | 'matrix' | 'atomic' | 'check' | 'fail'
  | 'formulas' | 'formula' | 'coordinates' | 'neutral'
  | 'queue' | 'push' | 'pop' | 'drain'
  | 'assumes' | 'uses'
  | 'import' | 'proc' | 'inout' | 'int' | 'invariant'
  | 'point' | 'view' | 'when'
  | 'operation' | 'ensures'
  ;

Identifier : [a-zA-Z_] [a-zA-Z_0-9]* ;

// Takes letters too, so that 0b101 or 12ab is reported as one malformed number.
Number : [0-9] [a-zA-Z_0-9]* ;

Space : [ \t\r\n\f]+ -> skip ;
LineComment : '//' ~[\r\n]* -> skip ;
BlockComment : '/*' .*? '*/' -> skip ;

// No rule accepts these two. They make every mistake the parser's, in source order.
UnclosedComment : '/*' ;
Stray : . ;
