/* The scanner of calc.y. */
%{
#include <stdlib.h>
#include "calc.tab.h"
%}
%option noyywrap
%x COMMENT
digit   [0-9]
%%
{digit}+("."{digit}+)?  { yylval = atoi(yytext); return NUM; }
[-+*/<();]              return yytext[0];
[ \t\n]+                ;
"/*"                    BEGIN(COMMENT);
<COMMENT>"*/"           BEGIN(INITIAL);
<COMMENT>.|\n           ;
%%
