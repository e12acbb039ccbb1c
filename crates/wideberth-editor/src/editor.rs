//! Answers the page's questions.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};
use wideberth_core::{Cancel, PlannerPool};
use wideberth_map::{MapFile, MapKind, read_map};
use wideberth_settings::options::Kind;
use wideberth_settings::{Profile, SiteFile, robot_rows};
use wideberth_site::{Suite, Tests};

use crate::document::Document;
use crate::draft::Draft;
use crate::error::{Error, Result};
use crate::view::{Trip, View, Window, set_up};
use crate::{preview, problems};

/// Undoing and redoing a step needs the views before and after it.
const KEPT_VIEWS: usize = 2;

/// One site that is being edited.
pub struct Editor {
    opened: Mutex<Opened>,
    planners: PlannerPool,
}

struct Opened {
    document: Document,
    map: Arc<MapFile>,
    /// Counts the saves and the reloads, so that a page which has missed one cannot undo it.
    revision: u64,
    /// The newest last.
    views: Vec<Arc<Slot>>,
}

/// A view is made by the first question that needs it, and the others wait for that.
struct Slot {
    key: (Draft, Option<String>),
    view: OnceLock<std::result::Result<Arc<View>, String>>,
    /// Stops the search for its problems, once it is out of date.
    cancel: Cancel,
}

#[derive(Deserialize)]
struct Question {
    site: Draft,
    robot: Option<String>,
    #[serde(flatten)]
    about: About,
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
enum About {
    Facts,
    Picture(Window),
    Route(Trip),
    Problems,
    Passages,
    Tests,
    Coverage(preview::Cover),
    Lanes,
    Save { revision: u64 },
}

pub enum Answer {
    Json(Value),
    Png(Vec<u8>),
}

impl Editor {
    /// Opens a site. For a map it opens the site `output`, which it begins if there is none.
    pub fn open(path: &Path, output: Option<&Path>) -> Result<Self> {
        let document = match (SiteFile::is_one(path), output) {
            (true, None) => Document::read(path)?,
            (true, Some(_)) => {
                return Err(Error::Refused(
                    "a site is saved in its own file; copy that first".into(),
                ));
            }
            (false, _) => site_of_a_map(path, output)?,
        };
        Ok(Self { opened: Mutex::new(Opened::new(document, 0)?), planners: PlannerPool::default() })
    }

    /// The site's file.
    pub fn path(&self) -> PathBuf {
        self.opened().document.site.path.clone()
    }

    fn opened(&self) -> MutexGuard<'_, Opened> {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// All that the page starts with. The site is read from its file again.
    pub fn start(&self) -> Result<Value> {
        let mut opened = self.opened();
        let path = opened.document.site.path.clone();
        if path.exists() {
            let document = Document::read(&path)?;
            if !document.has_the_text_of(&opened.document) {
                *opened = Opened::new(document, opened.revision + 1)?;
            }
        }
        let (document, revision) = (opened.document.clone(), opened.revision);
        drop(opened);
        Ok(json!({
            "file": path.to_string_lossy(),
            "is_saved": document.is_saved(),
            "revision": revision,
            "site": document.draft,
            "known": self.view(&document.draft, None)?.0.known_cells(),
            "options": options(),
        }))
    }

    /// Answers a question about a draft.
    pub fn answer(&self, question: &[u8]) -> Result<Answer> {
        let Question { site, robot, about } = serde_json::from_slice(question)?;
        let answer = self.answer_about(&site, robot, about);
        answer.map_err(|error| error.of_a_draft(&self.path()))
    }

    fn answer_about(&self, draft: &Draft, robot: Option<String>, about: About) -> Result<Answer> {
        let (view, cancel) = self.view(draft, robot)?;
        let tests = || {
            let (site, map) = self.preview(draft)?;
            Result::Ok((Tests::of(&site)?, set_up(&site, &map, None)?.0))
        };
        let found = match about {
            About::Picture(window) => return view.picture(&window).map(Answer::Png),
            About::Facts => view.facts(),
            About::Route(trip) => view.route(&trip, &self.planners)?,
            About::Passages => problems::of_the_map(&view)?,
            About::Problems => json!(problems::of_the_site(&view, &self.planners, &cancel)?),
            About::Coverage(cover) => preview::coverage(&view, cover, &cancel)?,
            About::Lanes => preview::lanes(&view, &cancel)?,
            About::Tests => {
                let (tests, setup) = tests()?;
                json!(problems::of_the_tests(&self.path(), &tests, setup, &cancel)?)
            }
            About::Save { revision } => {
                let (tests, setup) = tests()?;
                if !tests.is_implied {
                    Suite::new(&tests, setup, "", None)?;
                }
                return self.save(draft, revision).map(Answer::Json);
            }
        };
        // What was cut short would show faults that are not there.
        Ok(Answer::Json(if cancel.is_cancelled() { Value::Null } else { found }))
    }

    fn save(&self, draft: &Draft, revision: u64) -> Result<Value> {
        let mut opened = self.opened();
        if revision != opened.revision {
            let cause = "the file has changed since this page read it, so it was not overwritten";
            return Err(Error::Refused(cause.into()));
        }
        opened.document.save(draft)?;
        opened.revision += 1;
        Ok(json!({"revision": opened.revision}))
    }

    fn preview(&self, draft: &Draft) -> Result<(SiteFile, Arc<MapFile>)> {
        let opened = self.opened();
        Ok((opened.document.preview(draft)?, Arc::clone(&opened.map)))
    }

    fn view(&self, draft: &Draft, robot: Option<String>) -> Result<(Arc<View>, Cancel)> {
        let slot = self.opened().slot((Draft { cases: Vec::new(), ..draft.clone() }, robot));
        let (draft, robot) = &slot.key;
        let build = || {
            let (site, map) = self.preview(draft)?;
            View::new(&site, &map, robot.as_deref()).map(Arc::new)
        };
        let view = slot.view.get_or_init(|| {
            build().map_err(|error: Error| error.of_a_draft(&self.path()).to_string())
        });
        Ok((view.clone().map_err(Error::Refused)?, slot.cancel.clone()))
    }
}

impl Opened {
    /// It refuses a site that no command could use.
    fn new(document: Document, revision: u64) -> Result<Self> {
        let map = document.site.read_map()?;
        if map.kind != MapKind::MapServer {
            let cause = "the editor needs a map in metres, as map_server's YAML gives it";
            return Err(wideberth_map::Error::new(&document.site.path, cause).into());
        }
        set_up(&document.preview(&document.draft)?, &map, None)?;
        Ok(Self { document, map: Arc::new(map), revision, views: Vec::new() })
    }

    fn slot(&mut self, key: (Draft, Option<String>)) -> Arc<Slot> {
        let kept = self.views.extract_if(.., |slot| slot.key == key).next();
        let new = || Arc::new(Slot { key, view: OnceLock::new(), cancel: Cancel::default() });
        let slot = kept.unwrap_or_else(new);
        self.views.push(Arc::clone(&slot));
        if self.views.len() > KEPT_VIEWS {
            self.views.remove(0).cancel.cancel();
        }
        slot
    }
}

fn site_of_a_map(map: &Path, output: Option<&Path>) -> Result<Document> {
    read_map(map)?;
    let stem = map.file_stem().unwrap_or_default().to_string_lossy();
    let path =
        output.map_or_else(|| map.with_file_name(format!("{stem}-site.yaml")), Path::to_owned);
    let real = |path: &Path| {
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
        let cause = |error| wideberth_map::Error::new(folder, format!("cannot be read: {error}"));
        folder.canonicalize().map_err(cause)
    };
    if !path.exists() {
        let way = pathdiff::diff_paths(real(map)?, real(&path)?).unwrap_or(real(map)?);
        let map = way.join(map.file_name().unwrap_or_default());
        return Document::on_a_bare_map(&path, &map.to_string_lossy());
    }
    let document = SiteFile::is_one(&path).then(|| Document::read(&path)).transpose()?;
    let is_of_the_map = |document: &Document| {
        document.site.map.as_ref().and_then(|own| own.canonicalize().ok())
            == map.canonicalize().ok()
    };
    let cause = "is there already, and is no site of this map; choose another name with --output";
    Ok(document.filter(is_of_the_map).ok_or_else(|| wideberth_map::Error::new(&path, cause))?)
}

/// The options that a robot may have, for its form.
fn options() -> Vec<Value> {
    let rows = robot_rows().map(|row| {
        let (kind, choices): (_, &[&str]) = match row.kind() {
            Kind::Flag => ("flag", &[]),
            Kind::Number => ("number", &[]),
            Kind::Corners => ("corners", &[]),
            Kind::Choice(names) => ("choice", names),
            _ => ("text", &[]),
        };
        let default = row.get(&Profile::default()).to_string();
        json!({"name": row.name, "help": row.help, "unit": row.unit, "kind": kind, "choices": choices, "default": default})
    });
    rows.collect()
}
