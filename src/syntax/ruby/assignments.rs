//! Variables, and the many ways to assign them, as one form of each.

use ruby_prism::{ConstantId, Node};

use super::lower::{Lowering, call, first_form, name};
use super::{Expression, Kind};

impl Lowering {
    pub(super) fn variable(&self, node: &Node) -> Option<Kind> {
        first_form! { node, own:
            as_local_variable_read_node | as_global_variable_read_node | as_instance_variable_read_node
            | as_constant_read_node | as_local_variable_target_node | as_global_variable_target_node
            | as_instance_variable_target_node | as_constant_target_node | as_required_parameter_node =>
                Kind::Variable(name(&own.name())),
            as_it_local_variable_read_node => Kind::Variable("it".to_owned()),
            as_numbered_reference_read_node => {
                let last_match = self.here(Kind::Variable("$~".to_owned()));
                Kind::Call(call(Some(last_match), "[]", vec![self.here(Kind::Integer(own.number().into()))]))
            },
            as_multi_target_node => self.targets(&own.lefts(), own.rest(), &own.rights())?,
        }
        None
    }

    fn targets(
        &self,
        lefts: &ruby_prism::NodeList,
        rest: Option<Node>,
        rights: &ruby_prism::NodeList,
    ) -> Option<Kind> {
        let targets = self.children(lefts).into_iter().chain(rest.map(|rest| self.child(&rest)));
        rights.is_empty().then(|| Kind::List(targets.collect()))
    }

    pub(super) fn assignment(&self, node: &Node) -> Option<Kind> {
        let variable = |id: ConstantId| self.here(Kind::Variable(name(&id)));
        let index = |receiver, arguments| {
            self.here(Kind::Call(call(Some(self.optional(receiver)), "[]", self.arguments(arguments))))
        };
        let attribute = |receiver, id: ConstantId| {
            self.here(Kind::Call(call(Some(self.optional(receiver)), &name(&id), Vec::new())))
        };
        first_form! { node, own:
            as_local_variable_write_node | as_global_variable_write_node | as_instance_variable_write_node
            | as_constant_write_node => Kind::Assign(variable(own.name()), self.child(&own.value())),
            as_multi_write_node => Kind::Assign(
                self.here(self.targets(&own.lefts(), own.rest(), &own.rights())?),
                self.child(&own.value()),
            ),
            as_local_variable_or_write_node | as_global_variable_or_write_node
            | as_instance_variable_or_write_node => self.or_assign(variable(own.name()), &own.value()),
            as_constant_or_write_node => {
                let constant = variable(own.name());
                let old = Kind::And(self.here(Kind::Defined(constant.clone())), constant.clone());
                Kind::Or(self.here(old), self.here(Kind::Assign(constant, self.child(&own.value()))))
            },
            as_index_or_write_node => self.or_assign(index(own.receiver(), own.arguments()), &own.value()),
            as_call_or_write_node => self.or_assign(attribute(own.receiver(), own.read_name()), &own.value()),
            as_local_variable_operator_write_node | as_global_variable_operator_write_node
            | as_instance_variable_operator_write_node | as_constant_operator_write_node =>
                self.update(variable(own.name()), &own.binary_operator(), &own.value()),
            as_index_operator_write_node =>
                self.update(index(own.receiver(), own.arguments()), &own.binary_operator(), &own.value()),
            as_call_operator_write_node =>
                self.update(attribute(own.receiver(), own.read_name()), &own.binary_operator(), &own.value()),
        }
        None
    }

    fn or_assign(&self, target: Expression, value: &Node) -> Kind {
        Kind::Or(target.clone(), self.here(Kind::Assign(target, self.child(value))))
    }

    fn update(&self, target: Expression, operator: &ConstantId, value: &Node) -> Kind {
        let result = call(Some(target.clone()), &name(operator), vec![self.child(value)]);
        Kind::Assign(target, self.here(Kind::Call(result)))
    }
}
