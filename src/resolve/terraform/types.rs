//! Converts a variable's value to its declared type, and fills in the defaults of `optional()`.

use hcl_edit::expr::{Expression, Object, ObjectKey};

use super::config::span_of;
use super::evaluator::{Evaluator, Scope};
use super::values::{self, as_bool, as_number, as_text, object};
use crate::resolve::value::Value;
use crate::source::Text;

impl Evaluator<'_, '_> {
    pub fn convert(&mut self, scope: &Scope, value: Value, kind: &Expression) -> Value {
        let at = span_of(&scope.source, kind);
        let (name, inner) = match kind {
            Expression::Variable(name) => (name.as_str(), None),
            Expression::FuncCall(call) => (call.name.name.as_str(), call.args.get(0)),
            _ => return value,
        };
        self.nested(at, |this| match (name, inner, &value) {
            ("string", _, Value::Number(_) | Value::Bool(_)) => as_text(&value, at).into(),
            ("number", _, Value::String(_)) => as_number(&value)
                .and_then(|own| values::number(own, at))
                .unwrap_or_else(|| values::lost(&value, at)),
            ("bool", _, Value::String(_)) => {
                as_bool(&value).map_or_else(|| values::lost(&value, at), Value::Bool)
            }
            ("list" | "set", Some(inner), Value::List(items)) => {
                let list: Value = items.iter().map(|item| this.convert(scope, item.clone(), inner)).collect();
                if name == "set" { this.set_of(list.items(), at) } else { list }
            }
            ("map", Some(inner), Value::Map(entries)) => object(
                entries.iter().map(|(key, item)| (key.clone(), this.convert(scope, item.clone(), inner))),
            ),
            ("object", Some(Expression::Object(fields)), Value::Map(_)) => {
                this.convert_object(scope, &value, fields)
            }
            _ => value,
        })
    }

    fn convert_object(&mut self, scope: &Scope, value: &Value, fields: &Object) -> Value {
        let mut entries = Vec::new();
        for (name, field) in fields.iter() {
            let ObjectKey::Ident(name) = name else { continue };
            let (name, mut kind) = (name.as_str(), field.expr());
            let mut given =
                value.get(name).cloned().or_else(|| values::unknown_shape(value)).unwrap_or(Value::Null);
            if let Some(optional) = kind.as_func_call().filter(|call| call.name.name.as_str() == "optional") {
                kind = optional.args.get(0).unwrap_or(kind);
                if let Some(default) = optional.args.get(1).filter(|_| given == Value::Null) {
                    given = self.evaluate(scope, default);
                }
            }
            entries
                .push((Text::computed(name, span_of(&scope.source, kind)), self.convert(scope, given, kind)));
        }
        object(entries)
    }
}
