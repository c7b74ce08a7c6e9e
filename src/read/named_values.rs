//! A component's flags or a container's variables, in either of their forms.

use crate::tree::Field;

/// Named values, given as a map or as a list of `{name, value}`, as a map.
pub struct NamedValues<'a>(pub Field<'a>);

impl<'a> NamedValues<'a> {
    pub fn get(&self, name: &str) -> Field<'a> {
        let Field::Present { node, place } = self.0 else { return self.0 };
        if !node.is_list() {
            return self.0.get(name);
        }
        let is_hidden = |item: Field| item.get("name").text().is_none();
        match self.0.items().filter(|item| item.get("name").text() == Some(name)).last() {
            Some(item) if item.get("valueFrom").is_present() => Field::Unknown,
            Some(item) => item.get("value"),
            None if node.mark.open || self.0.items().any(is_hidden) => Field::Unknown,
            None => Field::Absent(place),
        }
    }
}
