//! A kustomization's `images`.

use regex_lite::Regex;

use super::fields::FieldSpec;
use super::gathered::Gathered;
use crate::render::{Pin, split_image};
use crate::source::{Data, Value};

pub fn set(entry: &Value, fields: &[FieldSpec], gathered: &mut Gathered) {
    let name = entry.text_at(&["name"]);
    if let Some(tag) = entry.get("newTag").and_then(Value::as_str) {
        gathered.pins.push(Pin { address: name.to_owned(), tag: Some(tag.to_owned()) });
    }
    let Ok(pattern) = Regex::new(&format!("^{name}(:[\\w.{{}}-]*)?(@sha256:[\\w.{{}}-]*)?$")) else { return };
    let mut change = |image: &mut Value| {
        if let Some(old) = image.as_str().filter(|old| pattern.is_match(old)) {
            image.data = Data::Text(changed(old, entry).into());
        }
    };
    for resource in &mut gathered.resources {
        let id = resource.id();
        if &*id.kind == "CustomResourceDefinition" {
            continue;
        }
        // kustomize makes both passes, so an image that both reach gets a `tagSuffix` twice.
        in_lists_of_containers(&mut resource.value, &mut change);
        for field in fields.iter().filter(|field| field.of.has(&id)) {
            field.change(&mut resource.value, &mut change);
        }
    }
}

fn in_lists_of_containers(value: &mut Value, change: &mut dyn FnMut(&mut Value)) {
    let is_of_containers = |key: &str| matches!(key, "containers" | "initContainers");
    // To look first spares the copy of all that a base shares.
    let has_containers = |value: &Value| value.any(&mut |part| part.as_str().is_some_and(is_of_containers));
    if !has_containers(value) {
        return;
    }
    for item in value.items_mut() {
        in_lists_of_containers(item, change);
    }
    let keys: Vec<_> = value.entries().map(|entry| entry.key.as_key()).collect();
    let Some(map) = value.as_map_mut() else { return };
    for key in keys {
        map.edit(&key, |part| {
            in_lists_of_containers(part, change);
            if is_of_containers(&key) {
                for container in part.items_mut().iter_mut().filter_map(Value::as_map_mut) {
                    container.edit("image", &mut *change);
                }
            }
        });
    }
}

fn changed(image: &str, entry: &Value) -> String {
    let (name, tag, digest) = split_image(image);
    let given = |key| entry.text_at(&[key]);
    let (tag, digest) = match (given("newTag"), given("digest"), given("tagSuffix")) {
        ("", "", "") => (tag.to_owned(), digest),
        ("", "", suffix) => (format!("{tag}{suffix}"), ""),
        (tag, digest, _) => (tag.to_owned(), digest),
    };
    let name = if given("newName").is_empty() { name } else { given("newName") };
    let after = |mark: char, part: &str| if part.is_empty() { String::new() } else { format!("{mark}{part}") };
    format!("{name}{}{}", after(':', &tag), after('@', digest))
}
