//! The tree that the parser builds.

use std::borrow::Cow;
use std::sync::Arc;

use crate::dice::Term;
use crate::source::Span;
use crate::value::{Arithmetic, Comparison, Text, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: Text,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A number, yes/no, `none`, or text with no braces.
    Literal(Value),
    /// `?`
    Blank,
    /// Text with expressions in it: its pieces in order, the plain ones as literals.
    Template(Vec<Expr>),
    Dice(Box<DiceExpr>),
    Name(Text),
    /// `base.name`
    Base(Name),
    /// `[P]` as the argument of `on`.
    Tag(Text),
    List(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    /// `[item for x in xs if p …]`. The first clause is a `for`.
    Comprehension {
        item: Box<Expr>,
        clauses: Vec<Clause>,
    },
    /// `count # item`
    Repeat {
        count: Box<Expr>,
        item: Box<Expr>,
    },
    Range(Box<Expr>, Box<Expr>),
    /// Only `+ - * / ^`. `x%` is parsed as `x / 100`, and `2-in-6` as `d6 <= 2`.
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Negate(Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// `a not in b` is parsed as `not (a in b)`.
    In(Box<Expr>, Box<Expr>),
    Is(Box<Expr>, Name),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Vec<Expr>),
    Call(Call),
    /// `else if` is an `otherwise` block that holds one `If`.
    If {
        condition: Box<Expr>,
        then: Block,
        otherwise: Option<Block>,
    },
    Ask(Box<Ask>),
    Secret(Box<Expr>),
    Decoy(Box<Expr>),
}

/// The parts that are computed override those of `term`, which is valid when there are none.
#[derive(Clone, Debug, PartialEq)]
pub struct DiceExpr {
    pub term: Term,
    pub count: Option<Expr>,
    pub sides: Option<Expr>,
    /// The number of a modifier (how many to keep, or the face tested), by its index.
    pub amounts: Vec<(usize, Expr)>,
}

impl DiceExpr {
    pub fn is_fixed(&self) -> bool {
        self.count.is_none() && self.sides.is_none() && self.amounts.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    For(Name, Expr),
    If(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub name: Name,
    /// `base.name(…)`
    pub base: bool,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ask {
    pub prompt: Expr,
    pub to: Addressee,
    pub choices: Option<Expr>,
    /// There is one unless there are choices, whose first then serves.
    pub default: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Addressee {
    Actor,
    Referee,
    PlayerOf(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Expr(Expr),
    Let {
        name: Name,
        mutable: bool,
        value: Expr,
    },
    /// The target is a `Name`, `Field` or `Index`.
    Assign {
        target: Expr,
        operator: Option<Arithmetic>,
        value: Expr,
    },
    For {
        name: Name,
        source: Expr,
        body: Block,
    },
    While {
        condition: Expr,
        body: Block,
    },
    RepeatUntil {
        body: Block,
        condition: Expr,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Fail(Expr),
    Say {
        text: Expr,
        secret: bool,
    },
    Remove(Expr),
    Advance(Expr),
    After {
        delay: Expr,
        call: Call,
    },
    Cancel(Call),
    Expect(Expr),
}

/// What stands at the top level of a rule block.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
    /// The comment lines just above it.
    pub description: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Extends(Name),
    Set(Setting),
    Option { name: Name, choices: Option<Vec<Expr>>, default: Expr },
    Constant { name: Name, replace: bool, value: Arc<Expr> },
    Routine { replace: bool, routine: Arc<Routine> },
    Sheet { name: Name, amend: bool, parent: Option<Name>, fields: Vec<Arc<FieldDecl>> },
    Expect(Arc<Expectation>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// `heavy_loads`, `holmes.movement` or `[P]`.
    pub name: Name,
    pub value: Value,
}

/// A rule or an action.
#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    pub name: Name,
    pub is_action: bool,
    pub for_players: bool,
    pub is_helper: bool,
    pub parameters: Vec<Parameter>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub kind: Option<TypeName>,
    pub choices: Option<Expr>,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeName {
    Any,
    Number,
    Text,
    YesNo,
    Record,
    Formula,
    /// A bare `list` holds `Any`.
    List(Box<TypeName>),
    Sheet(Name),
}

impl TypeName {
    /// The words that name a type, and so no kind of sheet.
    pub(crate) const WORDS: [&str; 7] = ["number", "text", "yesno", "list", "record", "formula", "any"];

    pub(crate) fn of(name: Name) -> TypeName {
        match name.text.as_str() {
            "number" => TypeName::Number,
            "text" => TypeName::Text,
            "yesno" => TypeName::YesNo,
            "list" => TypeName::List(Box::new(TypeName::Any)),
            "record" => TypeName::Record,
            "formula" => TypeName::Formula,
            "any" => TypeName::Any,
            _ => TypeName::Sheet(name),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldDecl {
    pub name: Name,
    pub span: Span,
    pub description: String,
    pub replace: bool,
    pub is_secret: bool,
    pub is_helper: bool,
    /// `None` for a derived field.
    pub kind: Option<TypeName>,
    /// A stored field's default, or how a derived one is computed.
    pub value: Option<Arc<Expr>>,
    pub choices: Option<Arc<Expr>>,
    pub rolls: Option<Arc<Expr>>,
    pub was: Vec<Name>,
}

/// `expect x` is parsed as `expect { expect x }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    pub body: Block,
    pub dice: Option<Vec<i64>>,
    pub answers: Vec<Value>,
    pub fails: Option<Text>,
    pub settings: Vec<Setting>,
}

/// One line of an `odds` block: `bribe(bonus) for bonus in -2..2`.
#[derive(Clone, Debug, PartialEq)]
pub struct OddsLine {
    pub expr: Expr,
    pub sweeps: Vec<(Name, Expr)>,
}

impl Expr {
    pub fn literal(value: impl Into<Value>, span: Span) -> Expr {
        Expr { kind: ExprKind::Literal(value.into()), span }
    }

    /// This as one step of arithmetic, however it is spelt: an operator, a minus sign, or a primitive such as `floor`.
    pub fn as_arithmetic(
        &self,
        is_primitive: &dyn Fn(&str) -> bool,
    ) -> Option<(Arithmetic, Cow<'_, Expr>, Cow<'_, Expr>)> {
        let number = |number: i64| Cow::Owned(Expr::literal(number, self.span));
        match &self.kind {
            ExprKind::Arithmetic(operator, left, right) => Some((*operator, Cow::Borrowed(left), Cow::Borrowed(right))),
            ExprKind::Negate(operand) => Some((Arithmetic::Subtract, number(0), Cow::Borrowed(operand))),
            ExprKind::Call(call) if !call.base && call.arguments.iter().all(|argument| argument.name.is_none()) => {
                let operator = match (call.name.text.as_str(), call.arguments.len()) {
                    ("floor", 1) => Arithmetic::FloorDivide,
                    ("ceil", 1) => Arithmetic::CeilDivide,
                    ("mod", 2) => Arithmetic::Modulo,
                    ("min", 2) => Arithmetic::Min,
                    ("max", 2) => Arithmetic::Max,
                    _ => return None,
                };
                let first = &call.arguments[0].value;
                is_primitive(&call.name.text).then(|| match (call.arguments.get(1), &first.kind) {
                    (Some(second), _) => (operator, Cow::Borrowed(first), Cow::Borrowed(&second.value)),
                    (None, ExprKind::Arithmetic(Arithmetic::Divide, above, below)) => {
                        (operator, Cow::Borrowed(&**above), Cow::Borrowed(&**below))
                    }
                    (None, _) => (operator, Cow::Borrowed(first), number(1)),
                })
            }
            _ => None,
        }
    }
}
