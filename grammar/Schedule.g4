// The schedule language. docs/language.md gives its meaning.
//
// Two tokens of lookahead decide everything, so the parser runs in ANTLR's fast SLL mode. The rules
// accept a little more than the language does, where a later stage can explain the mistake better.
grammar Schedule;

file
  : 'schedule' name '(' (parameter (',' parameter)* ','?)? ')' '->' algebra clause* block EOF
  ;

parameter
  : name ':' (secret='secret')? (algebra | 'bits' '[' length=name ']')
  ;

algebra
  : 'ring'
  | 'group'
  ;

clause
  : keyword=('computes' | 'requires') expression
  | keyword='leaks' 'rounds'
  | keyword='may' 'fail'
  | keyword='resists' properties+=Identifier (',' properties+=Identifier)* ','?
  ;

block
  : '{' statement* '}'
  ;

statement
  : declaration
  | assignments
  | forLoop
  | atomicLoop
  | branch
  | action
  ;

declaration
  : keyword=('const' | 'matrix' | 'reg' | 'var' | 'let') name ('[' size=expression ']')?
    ('=' initializer)? ';'
  ;

initializer
  : expression
  | '[' (initializer (',' initializer)* ','?)? ']'
  ;

assignments
  : assignment ('||' assignment)* ';'
  ;

assignment
  : reference '=' expression
  ;

forLoop
  : 'for' name 'in' (reverse='reverse')? from=expression '..' to=expression block
  ;

atomicLoop
  : 'atomic' 'while' expression block
  ;

branch
  : 'if' expression then=block ('else' (branch | otherwise=block))?
  ;

action
  : (keyword='check' | keyword='fail' 'if' | keyword='return') expression ';'
  ;

// Tightest first. Comparisons do not chain, and '**' stands only in a 'computes' clause.
expression
  : literal=Number
  | function=Identifier '(' (expression (',' expression)* ','?)? ')'
  | reference
  | '(' inner=expression ')'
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
  : name ('[' indices+=expression ']')*
  ;

// These words are keywords only where no name can stand.
name
  : Identifier
  | 'schedule' | 'secret' | 'bits' | 'ring' | 'group'
  | 'computes' | 'requires' | 'leaks' | 'rounds' | 'may' | 'resists'
  | 'matrix' | 'atomic' | 'check' | 'fail'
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
