//! Rewrites each operator as a filter, such as `a > b` as `a|__gt(b)`.
//!
//! minijinja's operators cannot be replaced, and they answer where Python's refuse: `'2' > 10` is true.

use minijinja::machinery::ast::{BinOpKind, CallArg, CompareOpKind, Expr, UnaryOpKind};
use minijinja::machinery::{Span, Token, parse_expr, tokenize};
use minijinja::syntax::SyntaxConfig;

use super::python::{self, Outcome, refuse};

/// The template with every expression rewritten. Its text and its lines stay where they are.
pub fn template(source: &str) -> Outcome<String> {
    let mut rewritten = String::new();
    let mut copied = 0;
    let mut tag = Vec::new();
    for token in tokenize(source, false, SyntaxConfig::default()) {
        let (token, span) = token?;
        let (tokens, place) = match token {
            Token::VariableStart | Token::BlockStart => {
                tag.clear();
                continue;
            }
            Token::VariableEnd => (tag.as_slice(), Place::Printed),
            Token::BlockEnd => expression_of_statement(&tag)?,
            _ => {
                tag.push((token, span));
                continue;
            }
        };
        let (Some((_, first)), Some((_, last))) = (tokens.first(), tokens.last()) else { continue };
        let (start, end) = (first.start_offset as usize, last.end_offset as usize);
        let (Some(before), Some(text)) = (source.get(copied..start), source.get(start..end)) else { return refuse() };
        // To minijinja `\/` is an escape, and to Python it is two letters.
        if text.replace(r"\\", "").contains(r"\/") {
            return refuse();
        }
        rewritten += before;
        rewritten += &placed(&parse_expr(text)?, place)?;
        rewritten.extend(text.matches('\n'));
        copied = end;
    }
    Ok(rewritten + &source[copied..])
}

/// In a variable, but not in a file, Ansible makes a backslash within `{{ }}` stand for itself.
pub fn with_raw_strings(template: &str) -> String {
    if !template.contains('\\') {
        return template.to_owned();
    }
    // The lexer refuses an escape that it does not know, so it gets a copy with none.
    let masked = template.replace(r"\\", "__").replace(r"\'", "__").replace("\\\"", "__").replace('\\', "_");
    let (mut escaped, mut copied) = (String::new(), 0);
    for (token, span) in tokenize(&masked, false, SyntaxConfig::default()).map_while(Result::ok) {
        let Some(text) = template.get(copied..span.start_offset as usize) else { continue };
        match token {
            Token::VariableStart => escaped += text,
            Token::VariableEnd => escaped += &text.replace('\\', r"\\"),
            _ => continue,
        }
        copied += text.len();
    }
    escaped + &template[copied..]
}

pub fn expression(source: &str) -> Outcome<String> {
    written(&parse_expr(source)?)
}

#[derive(Clone, Copy)]
enum Place {
    Printed,
    Iterated,
    Other,
}

type Tokens<'a> = [(Token<'a>, Span)];

fn expression_of_statement<'a, 'b>(tag: &'a Tokens<'b>) -> Outcome<(&'a Tokens<'b>, Place)> {
    let after = |is_wanted: fn(&Token) -> bool| match tag.iter().position(|(token, _)| is_wanted(token)) {
        Some(at) => &tag[at + 1..],
        None => &[],
    };
    Ok(match tag.first() {
        Some((Token::Ident("if" | "elif"), _)) => (&tag[1..], Place::Other),
        Some((Token::Ident("set"), _)) if tag.len() == 2 => (&[], Place::Other),
        Some((Token::Ident("set"), _)) if !tag.iter().any(|(token, _)| matches!(token, Token::Assign)) => {
            return refuse();
        }
        Some((Token::Ident("set"), _)) => (after(|token| matches!(token, Token::Assign)), Place::Other),
        Some((Token::Ident("for"), _)) => (after(|token| matches!(token, Token::Ident("in"))), Place::Iterated),
        Some((Token::Ident("else" | "endif" | "endfor" | "endset"), _)) => (&[], Place::Other),
        _ => return refuse(),
    })
}

fn placed(expr: &Expr, place: Place) -> Outcome<String> {
    Ok(match (place, expr) {
        // With no `else`, it is the loop's own condition.
        (Place::Iterated, Expr::IfExpr(choice)) if choice.false_expr.is_none() => {
            format!("{}|__iterate if {}", written(&choice.true_expr)?, written(&choice.test_expr)?)
        }
        (Place::Iterated, _) => written(expr)? + "|__iterate",
        (Place::Printed, Expr::IfExpr(choice)) => {
            let otherwise =
                choice.false_expr.as_ref().map_or(Ok("0|__no_else".to_owned()), |rest| placed(rest, place))?;
            format!("{} if {} else {otherwise}", written(&choice.true_expr)?, written(&choice.test_expr)?)
        }
        _ => written(expr)?,
    })
}

/// The expression as text that a filter can follow.
fn written(expr: &Expr) -> Outcome<String> {
    let text = match expr {
        Expr::Var(variable) => variable.id.to_owned(),
        Expr::Const(constant) => match constant.value.as_str() {
            Some(text) => serde_json::Value::from(text).to_string(),
            None => python::text(&constant.value)?,
        },
        Expr::List(list) => format!("[{}]", listed(&list.items)?),
        Expr::Tuple(tuple) => format!("({})", listed(&tuple.items)?),
        Expr::Map(map) => mapping(&map.keys, &map.values)?,
        Expr::GetAttr(get) => format!("{}|__attribute('{}')", written(&get.expr)?, get.name),
        Expr::GetItem(get) => applied(&get.expr, "item", &get.subscript_expr)?,
        Expr::Slice(slice) => sliced(&slice.expr, [&slice.start, &slice.stop, &slice.step])?,
        Expr::UnaryOp(unary) => match unary.op {
            UnaryOpKind::Not => format!("(not {})", written(&unary.expr)?),
            UnaryOpKind::Neg => written(&unary.expr)? + "|__negate",
        },
        Expr::BinOp(binary) => operation(&binary.left, binary.op, &binary.right)?,
        Expr::Compare(chain) => {
            let mut left = &chain.expr;
            let mut links = Vec::new();
            for link in &chain.ops {
                links.push(applied(left, comparison(link.op), &link.expr)?);
                left = &link.expr;
            }
            format!("({})", links.join(" and "))
        }
        Expr::IfExpr(choice) => {
            // Jinja's own undefined value stands for a missing `else`, and Ansible's versions differ on it.
            let otherwise = choice.false_expr.as_ref().map_or(Ok("(0|__refuse)".to_owned()), written)?;
            format!("({} if {} else {otherwise})", written(&choice.true_expr)?, written(&choice.test_expr)?)
        }
        Expr::Filter(filter) => {
            let Some(input) = filter.expr.as_ref().filter(|_| !filter.name.starts_with("__")) else { return refuse() };
            format!("{}|{}({})", written(input)?, short_name(filter.name), arguments(&filter.args)?)
        }
        Expr::Test(test) => {
            format!("{} is {}({})", written(&test.expr)?, short_name(test.name), arguments(&test.args)?)
        }
        Expr::Call(call) => match &call.expr {
            Expr::Var(function) => format!("{}({})", function.id, arguments(&call.args)?),
            Expr::GetAttr(method) => {
                format!("({}).{}({})", written(&method.expr)?, method.name, arguments(&call.args)?)
            }
            _ => return refuse(),
        },
    };
    python::check_size(text.len())?;
    Ok(text)
}

/// The name of a filter or a test, without that of Ansible's own collection. In 2.18, Jinja's own are not in it.
pub fn short_name(name: &str) -> &str {
    const OF_ANSIBLE: &str = "b64decode b64encode basename bool combine contains dict2items difference dirname extract \
        flatten from_json from_yaml intersect items2dict mandatory match quote regex regex_escape regex_findall \
        regex_replace regex_search search split subset superset ternary to_json to_nice_json to_nice_yaml to_yaml union \
        unique urlsplit version version_compare zip";
    match name.strip_prefix("ansible.builtin.") {
        Some(short) if OF_ANSIBLE.split(' ').any(|known| known == short) => short,
        _ => name,
    }
}

fn applied(left: &Expr, operator: &str, right: &Expr) -> Outcome<String> {
    Ok(format!("{}|__{operator}({})", written(left)?, written(right)?))
}

fn operation(left: &Expr, operator: BinOpKind, right: &Expr) -> Outcome<String> {
    let name = match operator {
        BinOpKind::ScAnd | BinOpKind::ScOr => return logic(left, operator, right).map(|text| format!("({text})")),
        BinOpKind::Eq => "eq",
        BinOpKind::Ne => "ne",
        BinOpKind::Lt => "lt",
        BinOpKind::Lte => "le",
        BinOpKind::Gt => "gt",
        BinOpKind::Gte => "ge",
        BinOpKind::In => "in",
        BinOpKind::Add => "add",
        BinOpKind::Sub => "subtract",
        BinOpKind::Mul => "multiply",
        BinOpKind::Div => "divide",
        BinOpKind::FloorDiv => "floor_divide",
        BinOpKind::Rem => "remainder",
        BinOpKind::Pow => "power",
        BinOpKind::Concat => "concatenate",
    };
    applied(left, name, right)
}

/// A chain such as `a or b or c` gets no inner brackets, since the parser limits their depth.
fn logic(left: &Expr, operator: BinOpKind, right: &Expr) -> Outcome<String> {
    let first = match left {
        Expr::BinOp(inner) if std::mem::discriminant(&inner.op) == std::mem::discriminant(&operator) => {
            logic(&inner.left, operator, &inner.right)?
        }
        _ => written(left)?,
    };
    let word = if matches!(operator, BinOpKind::ScAnd) { "and" } else { "or" };
    Ok(format!("{first} {word} {}", written(right)?))
}

fn comparison(operator: CompareOpKind) -> &'static str {
    match operator {
        CompareOpKind::Eq => "eq",
        CompareOpKind::Ne => "ne",
        CompareOpKind::Lt => "lt",
        CompareOpKind::Lte => "le",
        CompareOpKind::Gt => "gt",
        CompareOpKind::Gte => "ge",
        CompareOpKind::In => "in",
        CompareOpKind::NotIn => "not_in",
    }
}

fn listed(items: &[Expr]) -> Outcome<String> {
    items.iter().map(|item| Ok(written(item)? + ",")).collect()
}

fn mapping(keys: &[Expr], values: &[Expr]) -> Outcome<String> {
    let mut text = String::from("{");
    for (key, value) in keys.iter().zip(values) {
        text += &format!("{}|__key: {},", written(key)?, written(value)?);
    }
    Ok(text + "}")
}

fn sliced(whole: &Expr, bounds: [&Option<Expr>; 3]) -> Outcome<String> {
    let mut text = written(whole)? + "|__slice(";
    for bound in bounds {
        text += &bound.as_ref().map_or(Ok("none".to_owned()), written)?;
        text.push(',');
    }
    Ok(text + ")")
}

fn arguments(arguments: &[CallArg]) -> Outcome<String> {
    let mut text = String::new();
    for argument in arguments {
        text += &match argument {
            CallArg::Pos(value) => format!("{},", written(value)?),
            CallArg::Kwarg(name, value) => format!("{name}={},", written(value)?),
            CallArg::PosSplat(list) => format!("*{}|__iterate,", written(list)?),
            CallArg::KwargSplat(mapping) => format!("**{},", written(mapping)?),
        };
    }
    Ok(text)
}
