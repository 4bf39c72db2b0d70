//! Reads the inputs of a target into its contents.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::Request;
use super::contents::{Contents, Part};
use super::documents::Documents;
use crate::ansible;
use crate::installer::{self, InstallerFile, Reading, starlingx};
use crate::kube::{self, Document, Object, Objects, Unread, table};
use crate::live::client::Snapshot;
use crate::live::{self, Listed};
use crate::model::{Finding, Rule, Severity};
use crate::operator::Operators;
use crate::render::helm::Helm;
use crate::render::jinja::{self, Filled};
use crate::render::kustomize::{Kustomize, MissingFile};
use crate::render::{Rendered, template};
use crate::source::parallel::Memo;
use crate::source::{Failure, FileId, FileKind, LongJson, Opened, SourceFile, Sources, Unknown, Value, parallel};

/// The name of a play's inline objects, in the place of a file's.
pub const DEFINITION: &str = "definition";

/// What each named file of nodes holds, for the next target that names it.
pub type ClusterFiles = Memo<PathBuf, Contents>;

pub struct Reader<'a> {
    pub sources: &'a mut Sources,
    pub operators: &'a Operators,
    pub cluster: Option<&'a Snapshot>,
    pub kustomize: Kustomize,
    /// For what the command line says of a chart on its own.
    pub request: Option<&'a Request>,
    /// How many charts on their own it has read, with the readers that `each` has made of it.
    pub charts_read: Arc<AtomicUsize>,
    /// None unless several targets of `nodefit.toml` are being read.
    pub clusters: Option<&'a ClusterFiles>,
}

pub fn is_long_dump(opened: &Opened) -> bool {
    opened.is_long() && live::is_dump(opened.head())
}

pub fn has_a_table(text: &str) -> bool {
    table::is_table(text) || starlingx::tables::is_table(text)
}

/// Whether the text has the words that an object, or most of one, has in any layout. Most files do not, and are not parsed.
pub fn may_have_objects(text: &str) -> bool {
    let has = |word| text.contains(word);
    has("apiVersion") || has("armada/") || (has("metadata") && (has("kind") || has("spec")))
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a mut Sources, operators: &'a Operators, cluster: Option<&'a Snapshot>) -> Self {
        Self {
            sources,
            operators,
            cluster,
            kustomize: Kustomize::default(),
            request: None,
            charts_read: Arc::default(),
            clusters: None,
        }
    }

    pub fn of(
        sources: &'a mut Sources,
        operators: &'a Operators,
        request: &'a Request,
        helm: Option<&Arc<Helm>>,
    ) -> Self {
        let kustomize = Kustomize::new(helm.cloned(), request.charts.cache.clone());
        Self { kustomize, request: Some(request), ..Self::new(sources, operators, request.cluster.as_deref()) }
    }

    /// Reads for each item with a reader of its own, on all cores.
    pub fn each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        read: impl Fn(&mut Reader, T) -> Result<R, Failure> + Sync,
    ) -> Result<Vec<R>, Failure> {
        parallel::each(items, |item| {
            let (sources, kustomize) = (&mut self.sources.handle(), self.kustomize.clone());
            read(&mut Reader { sources, kustomize, charts_read: self.charts_read.clone(), ..*self }, item)
        })
    }

    pub fn has_helm(&self) -> bool {
        self.kustomize.helm.is_some()
    }

    pub fn parts(&mut self, parts: &[Part]) -> Result<Contents, Failure> {
        let mut contents = Contents::default();
        for part in parts {
            contents.append(match part {
                Part::NamedFile(path) | Part::FoundFile(path) => {
                    let opened = self.sources.disk.open(path)?;
                    if is_long_dump(&opened) {
                        self.dump(opened, part.clone())?
                    } else {
                        self.file(opened.whole()?, part.clone())?.unwrap_or_default()
                    }
                }
                Part::Kustomization(path, missing_file) => self.kustomization(path, *missing_file)?,
                Part::SentTo(parts, destination) => self.sent_to(parts, destination)?,
                Part::Chart(path) => self.chart(path)?,
                Part::Unread(stand_in) => self.unread([*stand_in.clone()], part.clone()),
                Part::LiveCluster => self.live_cluster()?,
                Part::Definition(text) => self.definition(text, part.clone())?,
                Part::ClusterOf(parts) => self.parts(parts)?.cluster_part(),
                Part::ShapersOf(parts) => self.parts(parts)?.shaping_part(),
                Part::DataOf(parts) => self.parts(parts)?.data_part(),
            });
        }
        Ok(contents)
    }

    /// The contents of something that cannot be read. `files` are those that bear on it.
    pub fn stand_in(&self, stand_in: Object, files: Vec<PathBuf>) -> Contents {
        Contents { files, ..self.unread([stand_in.clone()], Part::Unread(stand_in.into())) }
    }

    pub fn dump(&mut self, opened: Opened, part: Part) -> Result<Contents, Failure> {
        let input = opened.into_json();
        let files = vec![input.name.as_str().into()];
        let listed = live::read_dump(self.sources, input, false)?;
        Ok(Contents { files, ..self.finished(listed, part) })
    }

    fn live_cluster(&mut self) -> Result<Contents, Failure> {
        let Some(snapshot) = self.cluster else { return Ok(Contents::default()) };
        let input = LongJson::new("the cluster".to_owned(), Vec::new(), Box::new(&snapshot.text[..]));
        let listed = live::read_dump(self.sources, input, true)?;
        Ok(self.finished(listed, Part::LiveCluster))
    }

    fn definition(&mut self, text: &str, part: Part) -> Result<Contents, Failure> {
        let file = self.sources.add(SourceFile::new(DEFINITION, text.as_bytes(), FileKind::Flag));
        let why = Unknown::new("it has a value from a vault, which a report must not show", None)
            .remedy("keep what places pods out of the vault");
        let listed = Documents::read_as(self.sources, file, |value| ansible::with_redacted_unknown(value, &why));
        Ok(self.finished(listed.into_written()?, part))
    }

    /// The objects of a template that has been filled in.
    pub fn filled(&self, filled: &Filled) -> Result<Objects, Failure> {
        let documents = Documents::read_as(self.sources, filled.file, |value| filled.with_unknowns(value));
        let Listed { mut objects, .. } = documents.into_filled(filled).map_err(|mut failure| {
            failure.span = failure.span.map(|span| filled.source_of(span));
            failure
        })?;
        self.operators.recognise(&mut objects.list);
        // Under its real name, it may be the very object that another refers to.
        objects.omissions.is_partial |= objects.list.iter().any(jinja::has_an_unknown_name);
        Ok(objects)
    }

    pub fn kustomization(&mut self, path: &Path, missing_file: MissingFile) -> Result<Contents, Failure> {
        let rendered = self.kustomize.build(self.sources, path, missing_file)?;
        let mut files = Vec::from_iter(self.kustomize.outline(self.sources, path)?.used);
        files.sort();
        files.insert(0, path.to_owned());
        let contents = self.rendered(rendered, Part::Kustomization(path.to_owned(), missing_file))?;
        Ok(Contents { files: [files, contents.files].concat(), ..contents })
    }

    pub(super) fn rendered(&self, rendered: Rendered, part: Part) -> Result<Contents, Failure> {
        let mut listed = Listed::default();
        listed.objects.omissions = rendered.omissions;
        let mut documents = Vec::new();
        for document in rendered.documents {
            kube::unless_misnamed(without_secrets(document), &mut listed.objects.omissions, &mut |it| {
                documents.push(it)
            });
        }
        for document in &documents {
            listed.add_document(document)?;
        }
        for stand_in in rendered.unread {
            listed.objects.add_unread(stand_in);
        }
        let files = rendered.renders.iter().flat_map(|render| render.files()).collect();
        Ok(Contents {
            files,
            pins: rendered.pins,
            renders: rendered.renders,
            has_own_files: true,
            ..self.finished(listed, part)
        })
    }

    /// None if the file is none of Kubernetes'.
    pub fn file(&mut self, source: SourceFile, part: Part) -> Result<Option<Contents>, Failure> {
        let file = self.sources.add(source);
        self.added_file(file, part)
    }

    pub fn added_file(&mut self, file: FileId, part: Part) -> Result<Option<Contents>, Failure> {
        if let Some(contents) = self.installer_file(file, &part)? {
            return Ok(Some(contents));
        }
        let source = &self.sources[file];
        let files = vec![source.name.as_str().into()];
        let has_a_table = has_a_table(&source.text) && !source.text.starts_with("#!");
        if !has_a_table && !may_have_objects(&source.text) {
            return Ok(None);
        }
        if let Part::NamedFile(path) = &part
            && template::is_jinja(path)
        {
            let mut contents = Contents { files, templates: vec![file], ..self.finished(Listed::default(), part) };
            contents.objects.list.push(template::without_an_inventory(self.sources, file));
            return Ok(Some(contents));
        }
        let documents = Documents::read(self.sources, file);
        if has_a_table && !documents.may_quote_a_table() {
            return Ok(Some(Contents { files, ..self.table(file, part) }));
        }
        let listed = match &part {
            Part::FoundFile(path) => documents.into_found(path)?,
            _ => documents.into_named()?,
        };
        Ok(listed.map(|listed| Contents { files, ..self.finished(listed, part) }))
    }

    /// None unless it is one.
    fn installer_file(&mut self, id: FileId, part: &Part) -> Result<Option<Contents>, Failure> {
        let path = match part {
            Part::NamedFile(path) if !template::is_jinja(path) => path,
            Part::FoundFile(path) if installer::has_a_fitting_name(path) => path,
            _ => return Ok(None),
        };
        let mut listed = Listed::default();
        let mut files = vec![path.clone()];
        let mut installer_files = Vec::new();
        match InstallerFile::read(self.sources, id, path)? {
            Reading::NoInstallers => return Ok(None),
            Reading::Parsed(file) => {
                for manifest in file.documents.iter().filter(|it| kube::is_an_object(it) && !file.has_as_its_own(it)) {
                    listed.add(manifest, None)?;
                }
                files.extend(file.companions.iter().map(|companion| companion.path.clone()));
                installer_files.push(file);
            }
            Reading::Broken { refusal, is_certain, of_machine } => {
                let is_reported = is_certain || matches!(part, Part::NamedFile(_));
                let reason = format!("{} is not YAML as it stands, and may describe a machine", path.display());
                let why = Unknown::new(reason, Some(refusal.span));
                let mut why = Arc::new(why.remedy("mend it or, if it is a template, check what it renders to"));
                match template::unrendered(self.sources, id, path, Some(&refusal)) {
                    _ if !is_reported => {}
                    Some(why) => listed.objects.add_unread(Unread::Template.object(&path.display().to_string(), why)),
                    None => {
                        let error = Finding::refusal(Rule::InstallerCheck, Severity::Error, &refusal);
                        listed.objects.omissions.report(error.note("the installer would refuse the file"));
                        listed.objects.omissions.lacks_a_node = true;
                        why = Unknown::reported();
                    }
                }
                if let Some(file) = of_machine {
                    installer_files.push(file.unparsed_for(why, is_reported));
                }
            }
        }
        Ok(Some(Contents { files, installer_files, ..self.finished(listed, part.clone()) }))
    }

    fn table(&mut self, file: FileId, part: Part) -> Contents {
        let file = self.sources.add(self.sources[file].clone().into_table());
        let text = &self.sources[file].text;
        let mut listed = Listed::default();
        let mut host_rows = Vec::new();
        let outcome = if starlingx::tables::is_table(text) {
            starlingx::tables::read(text, file).map(|rows| host_rows = rows)
        } else {
            table::read(text, file).map(|nodes| listed.objects.list = nodes)
        };
        listed.objects.omissions.lacks_a_node = outcome.is_err();
        match (outcome, &part) {
            (Ok(()), _) => {}
            // A file that was only found may be a note that quotes a table.
            (Err(refusal), Part::FoundFile(path)) => {
                let why = Unknown::new(
                    format!("it has a table that cannot be read: {}", refusal.message),
                    Some(refusal.span),
                );
                let why = why.remedy("if these are the cluster's nodes, use the output of `kubectl get nodes -o yaml`");
                listed.objects.add_unread(Unread::File.object(&path.display().to_string(), why));
            }
            (Err(refusal), _) => listed.objects.omissions.refuse(&refusal),
        }
        Contents { host_rows, ..self.finished(listed, part) }
    }

    fn unread(&self, stand_ins: impl IntoIterator<Item = Object>, part: Part) -> Contents {
        let mut listed = Listed::default();
        for stand_in in stand_ins {
            listed.objects.add_unread(stand_in);
        }
        self.finished(listed, part)
    }

    fn finished(&self, Listed { mut objects, coverage }: Listed, part: Part) -> Contents {
        self.operators.recognise(&mut objects.list);
        Contents { objects, has_own_files: !coverage.has_snapshot, coverage, parts: vec![part], ..Contents::default() }
    }
}

/// What a build has copied out of a Secret is unknown to a check, since a finding would show it.
fn without_secrets(mut document: Document) -> Document {
    if document.value.has_a_secret() {
        let reason = |part: &Value| {
            let why = Unknown::new("it has a value from a Secret, which a report must not show", part.span);
            part.secret.then(|| why.remedy("keep what places pods in a ConfigMap").into())
        };
        document.value = document.value.with_unknown_parts(&reason);
    }
    document
}
