//! Tests of templates, with the answers that Ansible gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Content, Resolver};
use crate::ansible::{Inventory, ini, literal};
use crate::source::{Data, FileKind, SourceFile, Sources, Value};

const INVENTORY: &str = include_str!("../../../tests/templates/hosts.ini");

fn resolver(extra: &str) -> Arc<Resolver> {
    let (mut sources, mut inventory) = (Sources::default(), Inventory::default());
    let file = sources.add(SourceFile::new("hosts", format!("{INVENTORY}{extra}").as_bytes(), FileKind::Plain));
    ini::read(&mut inventory, &sources, file).unwrap();
    inventory.rank_groups();
    Resolver::new(Arc::new(inventory), Arc::default(), ["openshift".into()].into())
}

fn get(resolver: &Arc<Resolver>, name: &str) -> Value {
    resolver.get(resolver.inventory.host_id("i1.example.com").unwrap(), name).unwrap().value
}

fn render(template: &str) -> Value {
    get(&resolver(&format!("result={}", serde_json::json!(template))), "result")
}

/// The text of a file that has the template in angle brackets, if all of it is known.
fn filled_in(template: &str) -> Option<Json> {
    let (resolver, text) = (resolver(""), format!("<{template}>"));
    let file = Sources::default().add(SourceFile::new("file.j2", text.as_bytes(), FileKind::Plain));
    let output = resolver.fill_in(resolver.inventory.host_id("i1.example.com").unwrap(), &text, file).ok()?;
    let is_known = output.pieces.iter().all(|piece| !matches!(piece.content, Content::Unknown(_)));
    is_known.then(|| output.text.into())
}

fn reason(value: &Value) -> String {
    value.known().unwrap_err().reason.clone()
}

/// Each answer is that of Ansible 2.9.27.
const ANSWERS: &[(&str, &str)] = &[
    (r#"{{ number }}"#, r#"3"#),
    (r#"{{ number + 1 }}"#, r#""4""#),
    (r#"{{ no }}"#, r#""false""#),
    (r#"{{ no | bool }}"#, r#"false"#),
    (r#"{{ 'Yes' | bool and not ('y' | bool) }}"#, r#"true"#),
    (r#"x{{ nothing }}{{ number > 2 }}"#, r#""xTrue""#),
    (r#"{{ json }}"#, r#"{"b":true}"#),
    (r#"{{ json | to_json }}"#, r#""\"{\\\"b\\\": true}\"""#),
    (r#"{{ mapping | to_json }}"#, r#""{\"a\": \"1\", \"deep\": {\"x\": 1}}""#),
    (r#"{{ mapping | to_json | trim }}"#, r#"{"a":"1","deep":{"x":1}}"#),
    (r#"{{ list | string }}"#, r#""['p', 'q', 'p']""#),
    (r#"{"k": "{{ word | lower }}"}"#, r#"{"k":"infra"}"#),
    (r#"{k: {{ word }}}"#, r#""{k: Infra}""#),
    (r#"{{ missing | default('d') }}"#, r#""d""#),
    (r#"{{ missing | default(absent) | d('e') }}"#, r#""e""#),
    (r#"{{ '' | default('d', true) }}{{ '' | default('e') }}"#, r#""d""#),
    (r#"{{ mapping | combine({'deep': {'y': 2}}) }}"#, r#"{"a":"1","deep":{"y":2}}"#),
    (r#"{{ mapping | combine({'deep': {'y': 2}}, recursive=True) }}"#, r#"{"a":"1","deep":{"x":1,"y":2}}"#),
    (r#"{{ (json | from_json).b | ternary('on', 'off') }}"#, r#""on""#),
    (r#"{{ 'k: [v]' | from_yaml }}"#, r#"{"k":["v"]}"#),
    (r#"{{ list + ['r'] }}"#, r#"["p","q","p","r"]"#),
    (r#"{{ list | unique | list }}"#, r#"["p","q"]"#),
    (r#"{{ list | union(['r']) | difference(['p']) | sort | join(',') }}"#, r#""q,r""#),
    (r#"{{ [[1], [[2]]] | flatten }}"#, r#"[1,2]"#),
    (r#"{{ mapping | dict2items | first }}"#, r#"{"key":"a","value":"1"}"#),
    (r#"{{ groups['nodes'] | length }}"#, r#""2""#),
    (r#"{{ groups.infra.0 }}"#, r#""i1.example.com""#),
    (r#"{{ groups.absent | default([]) | count }}"#, r#""0""#),
    (r#"{{ hostvars[groups.infra[1]].zone }}"#, r#""west""#),
    (r#"{{ groups.infra | map('extract', hostvars, 'zone') | list }}"#, r#"["east","west"]"#),
    (r#"{{ 'a' if 'infra' in group_names else 'b' }}"#, r#""a""#),
    (r#"{{ inventory_hostname.split('.')[0] }}-{{ inventory_hostname_short }}"#, r#""i1-i1""#),
    (r#"{{ inventory_hostname | regex_replace('^i(\d).*', 'n\1') }}"#, r#""n1""#),
    (r#"{{ inventory_hostname | regex_search('\d+') | int * 2 }}"#, r#""2""#),
    (r#"{{ inventory_hostname is match('i\d') }}"#, r#"true"#),
    (r#"{{ '3.10' is version('3.9', '>') }}"#, r#"true"#),
    (r#"{{ missing is defined }}"#, r#"false"#),
    (r#"{% for k, v in {'a': 1}.items() %}{{ k }}={{ v }}{% endfor %}"#, r#""a=1""#),
    (r#"{% if no | bool %}a{% else %}b{% endif %}"#, r#""b""#),
    (r#"{{ dict(a=word) }}"#, r#"{"a":"Infra"}"#),
    (r#"{{ 'n%s' | format(number) ~ '-' ~ word | replace('I', 'i') }}"#, r#""n3-infra""#),
    (r#"{{ word | b64encode | b64decode }}"#, r#""Infra""#),
    (r#"{{ word | default(lookup('env', 'HOME')) }}"#, r#""Infra""#),
    (r#"{{ word if number else looked_up }}"#, r#""Infra""#),
];

#[test]
fn templates_give_what_ansible_gives() {
    let answer = |template: &str| serde_json::to_string(&render(template)).unwrap();
    let wrong = ANSWERS.iter().filter(|(template, expected)| answer(template) != *expected);
    let wrong: Vec<_> = wrong.map(|(template, _)| (template, render(template).data)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A line that `tests/templates/record.py` writes.
#[derive(Deserialize)]
struct Recorded {
    template: String,
    value: BTreeMap<String, Json>,
    file: BTreeMap<String, Json>,
}

/// Whether the two differ at most in that one is the other's text.
fn are_alike(old: &Json, new: &Json) -> bool {
    let printed = |json: &Json| if json.is_null() { String::new() } else { Value::from(json).python_str() };
    match (old, new) {
        (Json::Array(old), Json::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| are_alike(old, new))
        }
        (Json::Object(old), Json::Object(new)) => {
            old.keys().eq(new.keys()) && old.values().zip(new.values()).all(|(old, new)| are_alike(old, new))
        }
        (Json::Array(_) | Json::Object(_), Json::String(text)) => {
            let revived = literal::revive(&Value::text(text.as_str(), None));
            revived.as_str().is_none() && are_alike(old, &serde_json::to_value(revived).unwrap())
        }
        _ => printed(old) == printed(new),
    }
}

/// `NODEFIT_ANSWERS` names another recording. With `--nocapture` it prints how many are unknown.
#[test]
fn a_template_gives_what_both_versions_give_or_is_unknown() {
    let other = std::env::var("NODEFIT_ANSWERS").ok().map(|path| std::fs::read_to_string(path).unwrap());
    let lines = other.as_deref().unwrap_or(include_str!("../../../tests/templates/answers.jsonl")).lines();
    let mut counts = BTreeMap::<_, usize>::new();
    for line in lines {
        let Recorded { template, value, file } = serde_json::from_str(line).unwrap();
        let found = render(&template);
        let is_known = !found.any(&mut |part| part.known().is_err());
        let found = is_known.then(|| serde_json::to_value(found).unwrap());
        let agreed = value.get("old").filter(|old| value.get("new").is_some_and(|new| are_alike(old, new)));
        let agreed_text = file.get("old").filter(|old| file.get("new") == Some(old));
        for (usage, found, agreed) in [("variable", found, agreed), ("file", filled_in(&template), agreed_text)] {
            let outcome = match (&found, agreed) {
                (Some(found), Some(agreed)) if serde_json::to_vec(found).ok() == serde_json::to_vec(agreed).ok() => {
                    "same"
                }
                (Some(_), _) => "wrong",
                (None, Some(_)) => "unknown, though Ansible's versions agree",
                (None, None) => "unknown, and Ansible fails or its versions disagree",
            };
            if outcome == "wrong" || (found.is_none() && agreed.is_some()) {
                println!("{outcome}: {usage} {} for {line}", Json::from(found));
            }
            *counts.entry((usage, outcome)).or_default() += 1;
        }
    }
    println!("{counts:?}");
    assert!(counts.keys().all(|(_, outcome)| *outcome != "wrong"));
    assert!(other.is_some() || counts.keys().all(|(_, outcome)| !outcome.contains("though")));
}

#[test]
fn what_only_a_play_knows_is_unknown_even_with_a_default() {
    let cases = [
        ("{{ looked_up | default('x') }}", "a lookup runs only with the playbook"),
        ("{{ 'a' if lookup('env', 'X') else 'b' }}", "a lookup runs only with the playbook"),
        ("{{ ansible_fqdn | default('x') }}", "`ansible_fqdn` has a value only while the playbook runs"),
        (
            "{{ hostvars['i2.example.com'].openshift.common.ip }}",
            "`openshift` has a value only while the playbook runs",
        ),
        ("{{ missing }}", "`missing` is defined nowhere in the inventory"),
        ("{{ missing | lower }}", "`missing` is defined nowhere in the inventory"),
        ("{{ missing.deeper }}", "`missing` is defined nowhere in the inventory"),
        ("{{ [missing] }}", "`missing` is defined nowhere in the inventory"),
        ("{{ 'a' if missing else 'b' }}", "`missing` is defined nowhere in the inventory"),
        ("{{ 'a' if missing == 'x' else 'b' }}", "`missing` is defined nowhere in the inventory"),
        ("{{ word | hwaddr }}", "`result` uses a filter, test or function that nodefit does not have"),
        ("{{ word", "`result` has a template that does not parse"),
    ];
    for (template, expected) in cases {
        assert_eq!(reason(&render(template)), expected, "{template}");
    }
}

#[test]
fn the_known_parts_of_a_mapping_stay_known() {
    let value = get(&resolver("inner={'a': '{{ word }}', 'b': '{{ looked_up }}'}\nouter={{ inner }}"), "outer");
    assert_eq!(value.get("a").unwrap().as_str(), Some("Infra"));
    assert!(matches!(value.get("b").unwrap().data, Data::Unknown(_)));
}

#[test]
fn a_cycle_is_recorded_once_and_only_when_reached() {
    let resolver = resolver("one={{ two }}\ntwo=x{{ one }}");
    get(&resolver, "word");
    assert!(resolver.cycles().is_empty());
    get(&resolver, "one");
    get(&resolver, "two");
    let names: Vec<Vec<_>> =
        resolver.cycles().iter().map(|cycle| cycle.iter().map(|member| member.name.to_string()).collect()).collect();
    assert_eq!(names, [["one", "two"]]);
}

#[test]
fn runaway_templates_end_as_unknown() {
    assert!(
        reason(&render("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"))
            .contains("limit")
    );
    for work in ["'a' * 1000000", "large | to_json", "large in large", "text | regex_findall('a*b|a')"] {
        let start = "{% set large = [[0] * 500] * 500 %}{% set text = 'a' * 5000 %}";
        let template = format!("{start}{{% for n in range(9999) %}}{{% set x = {work} %}}{{% endfor %}}");
        assert!(reason(&render(&template)).contains("limit"), "{work}");
    }
    let doubling: String = (1..35).map(|n| format!("v{n}=['{{{{ v{0} }}}}', '{{{{ v{0} }}}}']\n", n - 1)).collect();
    let value = get(&resolver(&format!("v0=x\n{doubling}")), "v34");
    assert!(value.any(&mut |part| part.known().is_err_and(|why| why.reason.contains("limit"))));
}
