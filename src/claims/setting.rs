//! A value with its origin, and the ways in which a file can lack one.

use crate::finding::{Fix, Origin};
use crate::source::Span;
use crate::values::FromText;

#[derive(Clone, Debug)]
pub struct Claim<T> {
    pub value: T,
    pub origin: Origin,
}

impl<T> Claim<T> {
    pub fn new(value: T, origin: impl Into<Origin>) -> Self {
        Self { value, origin: origin.into() }
    }

    /// Another value from the same place.
    pub fn with<U>(&self, value: U) -> Claim<U> {
        Claim { value, origin: self.origin }
    }

    pub fn is_default(&self) -> bool {
        self.origin.default_of.is_some()
    }

    /// The edit that changes this value, if it is written out.
    pub fn replaced_by(&self, text: impl ToString) -> Option<Fix> {
        (!self.is_default()).then(|| Fix::Replace { span: self.origin.span, text: text.to_string() })
    }
}

impl Claim<String> {
    pub fn parsed<T: FromText>(&self) -> Option<Claim<T>> {
        T::from_text(&self.value).ok().map(|value| self.with(value))
    }
}

impl<T> From<&Claim<T>> for Origin {
    fn from(claim: &Claim<T>) -> Self {
        claim.origin
    }
}

#[derive(Clone, Debug, Default)]
pub enum Setting<T> {
    Set(Claim<T>),
    /// The place that would set it is in view, and does not. Only then does a default count.
    Omitted(Span),
    /// It is set here, from something that could not be followed.
    Unresolved(Span),
    #[default]
    Unknown,
}

impl<T> Setting<T> {
    pub fn claim(&self) -> Option<&Claim<T>> {
        match self {
            Self::Set(claim) => Some(claim),
            _ => None,
        }
    }

    pub fn into_claim(self) -> Option<Claim<T>> {
        match self {
            Self::Set(claim) => Some(claim),
            _ => None,
        }
    }

    pub fn value(&self) -> Option<&T> {
        self.claim().map(|claim| &claim.value)
    }

    pub fn omitted(&self) -> Option<Span> {
        match self {
            Self::Omitted(span) => Some(*span),
            _ => None,
        }
    }

    /// Where it is set or omitted.
    pub fn place(&self) -> Option<Origin> {
        self.claim().map(Origin::from).or(self.omitted().map(Origin::from))
    }

    /// The value, or `owner`'s default if it is omitted.
    pub fn or_default(&self, default: T, owner: &'static str) -> Option<Claim<T>>
    where
        T: Clone,
    {
        match self {
            Self::Omitted(span) => Some(Claim::new(default, Origin { span: *span, default_of: Some(owner) })),
            _ => self.claim().cloned(),
        }
    }

    /// This setting unless it is omitted, in which case `fallback` decides.
    pub fn or(self, fallback: Self) -> Self {
        if self.omitted().is_some() { fallback } else { self }
    }

    /// Converts the value. One that does not convert is unknown.
    pub fn and_then<U>(self, convert: impl FnOnce(T) -> Option<U>) -> Setting<U> {
        match self {
            Self::Set(Claim { value, origin }) => convert(value).map(|value| Claim { value, origin }).into(),
            Self::Omitted(span) => Setting::Omitted(span),
            Self::Unresolved(span) => Setting::Unresolved(span),
            Self::Unknown => Setting::Unknown,
        }
    }
}

impl<T> From<Option<Claim<T>>> for Setting<T> {
    fn from(claim: Option<Claim<T>>) -> Self {
        claim.map_or(Self::Unknown, Self::Set)
    }
}
