//! `asm` statements and `asm` at file scope.

use super::{Keyword, Parse, Parser};
use crate::token::TokenKind::*;
use crate::tree::{Asm, AsmOperand, Bytes, StmtKind};

impl Parser<'_> {
    fn asm_text(&mut self) -> Parse<Bytes> {
        let at = self.token.at;
        let string = self.string()?;
        self.sema
            .literal_text(string)
            .ok_or_else(|| self.fail(at, "the strings of 'asm' cannot be wide"))
    }

    pub(super) fn file_asm(&mut self) -> Parse<()> {
        let at = self.advance();
        if self.sema.options.placement.keeps_order {
            let message = "'-fno-toplevel-reorder' is not supported with 'asm' outside functions, which always comes first";
            self.sema.error(at, message);
        }
        let text = self.parenthesized(Self::asm_text)?;
        self.sema.unit.file_asm.push(text);
        self.semicolon()
    }

    /// qualifier* '(' template (':' outputs (':' inputs (':' clobbers (':' labels)?)?)?)? ')'
    pub(super) fn asm_statement(&mut self) -> Parse<StmtKind> {
        let mut volatile = false;
        let mut is_inline = false;
        let mut jumps = false;
        while let keyword @ (Keyword::Volatile | Keyword::Inline | Keyword::Goto) = self.keyword {
            volatile |= keyword != Keyword::Inline;
            is_inline |= keyword == Keyword::Inline;
            jumps |= keyword == Keyword::Goto;
            self.advance();
        }
        let asm = self.parenthesized(|parser| {
            let template = parser.asm_text()?;
            let basic = parser.is(RightParen);
            let outputs = parser.asm_section(|parser| parser.asm_operand(true))?;
            let inputs = parser.asm_section(|parser| parser.asm_operand(false))?;
            let clobbers = parser.asm_section(Self::asm_text)?;
            let label = |parser: &mut Self| {
                parser
                    .name("a label")
                    .map(|(name, at)| parser.sema.jump_target(name, at))
            };
            let labels = if jumps {
                parser.asm_section(label)?
            } else {
                Vec::new()
            };
            Ok(Asm {
                template,
                basic,
                volatile: volatile || outputs.is_empty(),
                is_inline,
                outputs,
                inputs,
                clobbers,
                labels,
            })
        })?;
        Ok(StmtKind::Asm(self.sema.unit.asms.push(asm)))
    }

    /// (':' (item (',' item)*)?)?
    fn asm_section<T>(&mut self, item: impl Fn(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut items = Vec::new();
        let mut more =
            self.eat_colon() && !matches!(self.token.kind, Colon | ColonColon | RightParen);
        while more {
            items.push(item(self)?);
            more = self.eat(Comma);
        }
        Ok(items)
    }

    /// ('[' name ']')? constraint '(' expression ')'
    fn asm_operand(&mut self, is_output: bool) -> Parse<AsmOperand> {
        let mut name = None;
        if self.is(LeftBracket) {
            let open = self.advance();
            name = Some(self.name("the name of an operand")?.0);
            self.close(RightBracket, open)?;
        }
        let at = self.token.at;
        let constraint = self.asm_text()?;
        let expr = self.parenthesized(Self::expression)?;
        Ok(AsmOperand {
            name,
            constraint,
            value: self.sema.asm_operand(constraint, expr, is_output, at),
        })
    }
}
