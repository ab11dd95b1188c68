/* An ambiguous grammar whose conflicts are all settled by precedence. */
%{
#include <stdio.h>
int yylex(void);
void yyerror(const char *message);
%}
%token NUM "number"
%nonassoc '<'
%left '+' '-'
%left '*' '/'
%precedence NEG
%expect 0
%%
lines: %empty
     | lines expr ';'       { printf("%d\n", $2); }
     | lines error ';'      { yyerrok; }
     ;
expr: "number"
    | expr '<' expr         { $$ = $1 < $3; }
    | expr '+' expr         { $$ = $1 + $3; }
    | expr '-' expr         { $$ = $1 - $3; }
    | expr '*' expr         { $$ = $1 * $3; }
    | expr '/' expr         { $$ = $1 / $3; }
    | '-' expr %prec NEG    { $$ = -$2; }
    | '(' expr ')'          { $$ = $2; }
    ;
