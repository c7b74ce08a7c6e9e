//! One object of a build: what selects it, and the changes to its name, labels and images.

use crate::source::{FileId, Sources, Span, Text};
use crate::syntax::posix::regex;
use crate::syntax::yaml;
use crate::tree::{Field, Node};

pub struct Object {
    pub root: Node,
    pub(super) file: FileId,
    pub(super) aliased: Vec<Span>,
    /// Each name and namespace that it has had, since a patch may use any. The last is the present one.
    names: Vec<(String, Option<String>)>,
}

impl Object {
    pub(super) fn new(root: Node, file: FileId, aliased: Vec<Span>) -> Self {
        let own = |path| root.at(path).text().map(str::to_owned);
        Self {
            names: vec![(own("metadata.name").unwrap_or_default(), own("metadata.namespace"))],
            root,
            file,
            aliased,
        }
    }

    pub(super) fn is(&self, kind: &str, name: Option<&str>, namespace: Option<&str>) -> bool {
        self.root.at("kind").text() == Some(kind)
            && self.names.iter().any(|(own, own_namespace)| {
                own == name.unwrap_or_default()
                    && namespace.zip(own_namespace.as_deref()).is_none_or(|(a, b)| a == b)
            })
    }

    pub(super) fn is_selected_by(&self, target: &Node) -> bool {
        let matches =
            |key, own: &str| target.at(key).text().is_none_or(|pattern| matches_whole(pattern, own));
        let holds =
            |key, map| target.at(key).text().is_none_or(|selector| satisfies(self.root.at(map), selector));
        let api = self.root.at("apiVersion").text().unwrap_or_default();
        let (group, version) = api.split_once('/').unwrap_or(("", api));
        matches("kind", self.root.at("kind").text().unwrap_or_default())
            && matches("group", group)
            && matches("version", version)
            && self.names.iter().any(|(name, _)| matches("name", name))
            && self.names.iter().any(|(_, own)| matches("namespace", own.as_deref().unwrap_or("default")))
            && holds("labelSelector", "metadata.labels")
            && holds("annotationSelector", "metadata.annotations")
    }

    /// Applies a kustomization's namespace, prefix, suffix, labels and annotations.
    pub(super) fn relabel(&mut self, kustomization: &Node) {
        let [prefix, suffix] =
            ["namePrefix", "nameSuffix"].map(|key| kustomization.at(key).text().unwrap_or_default());
        let (name, mut namespace) = self.names.last().cloned().unwrap_or_default();
        if let Some(new) = kustomization.at("namespace").node() {
            self.root.put("metadata.namespace", new.clone());
            namespace = new.text().map(str::to_owned);
        }
        // Only a Service's name matters to others. The references to a ConfigMap are renamed with it.
        if self.root.at("kind").text() == Some("Service") && !(prefix.is_empty() && suffix.is_empty()) {
            let own = self.root.path_mut("metadata.name", kustomization.span);
            *own = Node::string(&format!("{prefix}{}{suffix}", own.outline().unwrap_or_default()), own.span);
        }
        self.names.push((format!("{prefix}{name}{suffix}"), namespace));
        self.names.dedup();
        let labels = kustomization.at("labels").items().map(|entry| entry.get("pairs"));
        let labels = labels.chain([kustomization.at("commonLabels")]).map(|pairs| ("metadata.labels", pairs));
        for (path, pairs) in labels.chain([("metadata.annotations", kustomization.at("commonAnnotations"))]) {
            for pair in pairs.entries() {
                *self.root.path_mut(path, pair.key_span).child_mut(&pair.key, pair.key_span) =
                    pair.node.clone();
            }
        }
    }

    /// Applies the `newTag` of an entry of `images`, which tells a CNI's release.
    pub(super) fn retag(&mut self, sources: &Sources, image: Field) {
        let tag = image.get("newTag").node().and_then(|tag| yaml::text_of(sources, tag));
        if let Some((name, tag)) = image.get("name").text().zip(tag) {
            retag_below(sources, &mut self.root, name, &tag);
        }
    }
}

fn retag_below(sources: &Sources, node: &mut Node, name: &str, tag: &Text) {
    node.children_mut().for_each(|child| retag_below(sources, child, name, tag));
    let is_named = |image: &str| {
        image.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '@']))
    };
    if let Some(image) = node.get_mut("image").filter(|image| image.text().is_some_and(is_named)) {
        let new = Text::join([&Text::glue(name), tag], ":");
        *image = Node::of_text(sources, &new);
    }
}

fn matches_whole(pattern: &str, own: &str) -> bool {
    pattern.is_empty()
        || pattern == own
        || (pattern.contains(['*', '|', '[', '+', '?', '(', '^', '$'])
            && regex(&format!("^({pattern})$"), true, false).is_some_and(|pattern| pattern.is_match(own)))
}

/// Whether labels pass a selector such as `a=b,c notin (d,e),!f`.
fn satisfies(labels: Field, selector: &str) -> bool {
    let mut is_in_set = false;
    let tests = selector.split(move |c| {
        is_in_set = c == '(' || (is_in_set && c != ')');
        c == ',' && !is_in_set
    });
    tests.map(str::trim).filter(|test| !test.is_empty()).all(|test| {
        const OPERATORS: [(&str, bool); 5] =
            [(" notin", false), (" in", true), ("!=", false), ("==", true), ("=", true)];
        let compared =
            OPERATORS.iter().find_map(|(operator, wants)| Some((test.split_once(operator)?, *wants)));
        let Some(((key, values), wants)) = compared else {
            return labels.get(test.trim_start_matches('!')).is_present() != test.starts_with('!');
        };
        let mut values = values.trim_matches([' ', '(', ')']).split(',');
        values.any(|value| labels.get(key.trim()).text() == Some(value.trim())) == wants
    })
}
