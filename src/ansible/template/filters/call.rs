//! The arguments of a filter, a test or a method, bound as Python binds them.

use minijinja::Value as Jinja;

use super::python::{self, Outcome, invalid, refuse};

pub struct Call<'a> {
    pub positional: &'a [Jinja],
    pub named: Vec<(Jinja, Jinja)>,
    /// Whether to answer as the newest Ansible does. To ask is to have the template rendered both ways.
    pub is_newest: &'a dyn Fn() -> bool,
}

impl<'a> Call<'a> {
    pub fn new(arguments: &'a [Jinja], is_newest: &'a dyn Fn() -> bool) -> Outcome<Self> {
        Ok(match arguments.split_last() {
            Some((last, positional)) if last.is_kwargs() => Self { positional, named: python::pairs(last)?, is_newest },
            _ => Self { positional: arguments, named: Vec::new(), is_newest },
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &Jinja> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }

    /// The arguments of these parameters. Any other argument is refused, as it may change the answer.
    pub fn bind<const N: usize>(&self, parameters: [&str; N]) -> Outcome<[Argument<'_>; N]> {
        self.bound(self.positional, parameters)
    }

    /// As `bind`, for parameters that follow `*args`.
    pub fn bind_named<const N: usize>(&self, parameters: [&str; N]) -> Outcome<[Argument<'_>; N]> {
        self.bound(&[], parameters)
    }

    /// As `bind`, for parameters that have no names.
    pub fn take<const N: usize>(&self) -> Outcome<[Argument<'_>; N]> {
        self.bind([""; N])
    }

    pub fn only(&self) -> Outcome<&Jinja> {
        let [only] = self.take()?;
        only.required()
    }

    /// The answer of a function that takes no arguments.
    pub fn plain(&self, answer: impl Into<Jinja>) -> Outcome {
        self.take::<0>().map(|_| answer.into())
    }

    fn bound<'b, const N: usize>(&'b self, positional: &'b [Jinja], names: [&str; N]) -> Outcome<[Argument<'b>; N]> {
        if positional.len() > N {
            return refuse();
        }
        let mut bound = std::array::from_fn(|index| Argument(positional.get(index)));
        for (name, value) in &self.named {
            match names.iter().position(|known| name.as_str() == Some(known)) {
                Some(index) if index >= positional.len() => bound[index] = Argument(Some(value)),
                _ => return refuse(),
            }
        }
        Ok(bound)
    }
}

#[derive(Clone, Copy)]
pub struct Argument<'a>(pub Option<&'a Jinja>);

impl<'a> Argument<'a> {
    pub fn required(self) -> Outcome<&'a Jinja> {
        self.0.ok_or_else(|| invalid(()))
    }

    /// For a parameter whose default is `None`.
    pub fn unless_none(self) -> Self {
        Self(self.0.filter(|value| !value.is_none()))
    }

    pub fn or(self, default: impl Into<Jinja>) -> Jinja {
        self.0.cloned().unwrap_or_else(|| default.into())
    }

    pub fn is_true(self) -> bool {
        self.0.is_some_and(Jinja::is_true)
    }

    pub fn string(self) -> Outcome<&'a str> {
        python::string(self.required()?)
    }

    pub fn string_or(self, default: &'a str) -> Outcome<&'a str> {
        self.0.map_or(Ok(default), python::string)
    }

    pub fn integer(self) -> Outcome<i64> {
        python::integer(self.required()?).and_then(|whole| whole.try_into().ok()).ok_or_else(|| invalid(()))
    }

    pub fn integer_or(self, default: i64) -> Outcome<i64> {
        if self.0.is_some() { self.integer() } else { Ok(default) }
    }

    /// A number of things, which may be no more than a template may make.
    pub fn size_or(self, default: i64) -> Outcome<usize> {
        let size = usize::try_from(self.integer_or(default)?).map_err(invalid)?;
        python::check_size(size).map(|()| size)
    }
}
