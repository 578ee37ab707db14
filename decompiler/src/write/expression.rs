//! Expressions, with the parentheses that the language or a reader needs.

use super::literal::literal;
use crate::{
    Language::{self, Glsl, Hlsl, Wgsl},
    tree::{Expr, Form, Scalar, opposite},
};

/// How tightly an expression binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Choice,
    Logic,
    Comparison,
    Bits,
    Sum,
    Product,
    Prefix,
    Atom,
}

pub struct Printer<'a> {
    pub language: Language,
    /// Those of the variables.
    pub names: &'a [String],
    /// For each variable, whether it [orders floats](Expr::orders_floats).
    pub orderings: &'a [bool],
}

/// The scalar in every lane of a vector, or else the vector.
fn bare(it: &Expr) -> &Expr {
    if it.form == Form::Splat { &it.operands[0] } else { it }
}

impl Printer<'_> {
    pub fn text(&self, expr: &Expr) -> String {
        self.spell(expr).0
    }

    /// The right side of an assignment.
    pub fn assigned(&self, expr: &Expr) -> String {
        self.text(if self.language == Hlsl { bare(expr) } else { expr })
    }

    /// The condition of a loop. FXC breaks on its opposite, which turns a comparison round again.
    pub fn loop_condition(&self, test: &Expr) -> String {
        match (&test.form, &test.operands[..]) {
            (Form::Unary("!"), [order @ Expr { form: Form::Binary(operator), operands, .. }])
                if self.language == Hlsl && order.orders_floats() =>
            {
                self.binary(opposite(operator).unwrap_or(operator), &operands[0], &operands[1]).0
            }
            _ if self.language == Hlsl && test.orders_floats() => {
                format!("({}) == true", self.text(test))
            }
            _ => self.text(test),
        }
    }

    /// The right side of `+=` and the like.
    pub fn right_operand(&self, operator: &str, expr: &Expr) -> String {
        self.text(if self.spreads(operator) { bare(expr) } else { expr })
    }

    fn within(&self, expr: &Expr, least: Binding) -> String {
        let (text, binding) = self.spell(expr);
        if binding < least { format!("({text})") } else { text }
    }

    fn call<'e>(
        &self,
        name: &str,
        arguments: impl IntoIterator<Item = &'e Expr>,
    ) -> (String, Binding) {
        let mut arguments = arguments.into_iter().peekable();
        let mut list = Vec::new();
        while let Some(argument) = arguments.next() {
            // WGSL would read `a < b, c > d` as the arguments of a template.
            let is_open = self.language == Wgsl
                && arguments.peek().is_some()
                && argument.ty.scalar == Scalar::Bool;
            list.push(
                self.within(argument, if is_open { Binding::Prefix } else { Binding::Choice }),
            );
        }
        (format!("{name}({})", list.join(", ")), Binding::Atom)
    }

    fn spell(&self, expr: &Expr) -> (String, Binding) {
        let (language, operands) = (self.language, &expr.operands[..]);
        let ty = || language.type_name(expr.ty);
        match (&expr.form, operands) {
            (&Form::Literal(bits), _) => {
                let text = literal(bits, expr.ty.scalar, language);
                let binding = match text.contains('/') {
                    true => Binding::Product,
                    false => Binding::Prefix,
                };
                (text, binding)
            }
            (Form::Local(id), _) => (self.names[*id].clone(), Binding::Atom),
            (Form::Text(text), _) => (self.filled(text, expr), Binding::Atom),
            (Form::Call(name), _) => self.function(name, operands),
            (Form::Swizzle(lanes), [vector]) => {
                let letters =
                    String::from_iter(lanes.iter().map(|&it| char::from(b"xyzw"[usize::from(it)])));
                (format!("{}.{letters}", self.within(vector, Binding::Atom)), Binding::Atom)
            }
            (Form::Element, [vector, index]) => (
                format!("{}[{}]", self.within(vector, Binding::Atom), self.text(index)),
                Binding::Atom,
            ),
            (Form::Splat, [scalar]) if language == Hlsl => {
                (format!("({}){}", ty(), self.within(scalar, Binding::Prefix)), Binding::Prefix)
            }
            (Form::Construct, _) if language == Hlsl => self.call(
                &ty(),
                operands.iter().flat_map(|it| {
                    if bare(it).is_literal() {
                        vec![bare(it); usize::from(it.ty.width / bare(it).ty.width)]
                    } else {
                        vec![it]
                    }
                }),
            ),
            (Form::Bitcast, [word]) => match (language, word.ty.scalar, expr.ty.scalar) {
                (Hlsl, _, to) => self.call(&format!("as{to}"), operands),
                (Wgsl, ..) => self.call(&format!("bitcast<{}>", ty()), operands),
                (Glsl, Scalar::Float, Scalar::Int) => self.call("floatBitsToInt", operands),
                (Glsl, Scalar::Float, _) => self.call("floatBitsToUint", operands),
                (Glsl, from, _) => self.call(&format!("{from}BitsToFloat"), operands),
            },
            (Form::Unary("!"), _) if language == Glsl && expr.ty.width > 1 => {
                self.call("not", operands)
            }
            // FXC would turn `!(a < b)` into `a >= b`.
            (Form::Unary("!"), [test])
                if language == Hlsl
                    && test.as_local().map_or(test.orders_floats(), |it| self.orderings[it]) =>
            {
                self.binary("==", test, &Expr::literal(test.ty, 0))
            }
            (Form::Unary("-"), [value]) if language == Wgsl && expr.ty.scalar == Scalar::Uint => {
                self.binary("-", &Expr::literal(expr.ty, 0), value)
            }
            // The sign of a product is that of its first factor.
            (Form::Unary("-"), [value])
                if matches!(value.form, Form::Binary("*"))
                    && !self.text(value).starts_with('-') =>
            {
                (format!("-{}", self.text(value)), Binding::Product)
            }
            (Form::Unary(operator), [value]) => {
                let text = self.within(value, Binding::Prefix);
                (
                    if text.starts_with('-') {
                        format!("{operator}({text})")
                    } else {
                        format!("{operator}{text}")
                    },
                    Binding::Prefix,
                )
            }
            (Form::Binary(operator), [a, b]) => self.binary(operator, a, b),
            (Form::Product, [a, b]) => (
                format!(
                    "{} * {}",
                    self.within(a, Binding::Prefix),
                    self.within(b, Binding::Prefix)
                ),
                Binding::Product,
            ),
            (Form::Select, [test, yes, no]) => match (language, bare(test)) {
                (Wgsl, test) => self.call("select", [no, yes, test]),
                (Glsl, test) if test.ty.width > 1 => self.call("mix", [no, yes, test]),
                (_, test) => {
                    let may_spread =
                        language == Hlsl && [test, yes, no].iter().any(|it| bare(it).ty.width > 1);
                    let [yes, no] = [yes, no].map(|it| if may_spread { bare(it) } else { it });
                    let parts = [test, yes, no].map(|it| self.within(it, Binding::Logic));
                    (format!("{} ? {} : {}", parts[0], parts[1], parts[2]), Binding::Choice)
                }
            },
            _ => self.call(&ty(), operands),
        }
    }

    fn filled(&self, template: &str, expr: &Expr) -> String {
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let digits = part.bytes().take_while(u8::is_ascii_digit).count();
            text += &match part[..digits].parse::<usize>() {
                Ok(at) if text.ends_with("= ") => self.assigned(&expr.operands[at]),
                Ok(at) => self.text(&expr.operands[at]),
                Err(_) => self.language.type_name(expr.ty),
            };
            text += &part[digits.max(1)..];
        }
        text
    }

    fn function(&self, name: &str, operands: &[Expr]) -> (String, Binding) {
        let is_scalar = |at: usize| operands[at].form == Form::Splat;
        let spreads = |at: usize| match (self.language, name) {
            (Hlsl, _) => !(0..operands.len()).all(is_scalar),
            (_, "mix") => at == 2,
            (Glsl, "min" | "max" | "clamp") => at > 0 && (1..operands.len()).all(is_scalar),
            _ => false,
        };
        self.call(
            name,
            operands.iter().enumerate().map(|(at, it)| if spreads(at) { bare(it) } else { it }),
        )
    }

    /// Whether an operator takes a scalar for a vector.
    fn spreads(&self, operator: &str) -> bool {
        self.language == Hlsl || matches!(operator, "+" | "-" | "*" | "/" | "%")
    }

    fn binary(&self, operator: &str, a: &Expr, b: &Expr) -> (String, Binding) {
        let (binding, function) = match operator {
            "&&" | "||" => (Binding::Logic, ""),
            "<" => (Binding::Comparison, "lessThan"),
            "<=" => (Binding::Comparison, "lessThanEqual"),
            ">" => (Binding::Comparison, "greaterThan"),
            ">=" => (Binding::Comparison, "greaterThanEqual"),
            "==" => (Binding::Comparison, "equal"),
            "!=" => (Binding::Comparison, "notEqual"),
            "+" | "-" => (Binding::Sum, ""),
            "*" | "/" | "%" => (Binding::Product, ""),
            _ => (Binding::Bits, ""),
        };
        if self.language == Glsl && binding == Binding::Comparison && a.ty.width > 1 {
            return self.call(function, [a, b]);
        }
        let is_chain = matches!(operator, "&&" | "||" | "&" | "|" | "^")
            && matches!(a.form, Form::Binary(it) if it == operator);
        let (left, right) = match binding {
            Binding::Logic => (Binding::Comparison, Binding::Comparison),
            Binding::Comparison => (Binding::Sum, Binding::Sum),
            Binding::Sum => (Binding::Sum, Binding::Product),
            Binding::Product => (Binding::Product, Binding::Prefix),
            _ => (Binding::Prefix, Binding::Prefix),
        };
        let (a, b) = match self.spreads(operator) {
            true if b.form == Form::Splat && a.form != Form::Splat => (a, bare(b)),
            true if b.form != Form::Splat => (bare(a), b),
            _ => (a, b),
        };
        (
            format!(
                "{} {operator} {}",
                self.within(a, if is_chain { binding } else { left }),
                self.within(b, right)
            ),
            binding,
        )
    }
}
