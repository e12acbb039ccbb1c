//! A site's files as they were last read or saved.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wideberth_map::{parse_yaml, parse_zones, read_yaml_text, write_atomically};
use wideberth_settings::{SITE_VERSION, SiteFile};

use crate::draft::{Draft, SECTIONS};
use crate::error::{Error, Result};
use crate::patch::{is_same, patched, word};

/// One file that the editor may write.
#[derive(Clone)]
struct OnDisk {
    path: PathBuf,
    /// `None` while there is no such file.
    bytes: Option<Vec<u8>>,
    text: String,
}

impl OnDisk {
    fn read(path: &Path) -> Result<Self> {
        // In this order, a change between the two counts as one that was made meanwhile.
        let bytes = std::fs::read(path).ok();
        Ok(Self { path: path.into(), bytes, text: read_yaml_text(path)? })
    }

    fn check_unchanged(&self) -> Result<()> {
        match std::fs::read(&self.path).ok() {
            Some(now) if Some(&now) != self.bytes.as_ref() => Err(Error::Refused(format!(
                "{} has changed on disk since it was opened, so it was not overwritten",
                self.path.display()
            ))),
            _ => Ok(()),
        }
    }

    /// The same file with other keys at its top.
    fn edited(&self, old: &Map<String, Value>, new: &Map<String, Value>) -> Result<Self> {
        let text = patched(&self.text, old, new).ok_or_else(|| unfaithful(&self.path))?;
        let had_crlf = self.bytes.iter().any(|bytes| bytes.contains(&b'\r'));
        let bytes = match &self.bytes {
            Some(bytes) if text == self.text => bytes.clone(),
            _ if had_crlf => text.replace('\n', "\r\n").into(),
            _ => text.clone().into(),
        };
        Ok(Self { path: self.path.clone(), bytes: Some(bytes), text })
    }

    fn write(&self) -> Result<()> {
        match &self.bytes {
            Some(bytes) if std::fs::read(&self.path).ok().as_ref() != Some(bytes) => {
                Ok(write_atomically(&self.path, bytes)?)
            }
            _ => Ok(()),
        }
    }
}

fn unfaithful(path: &Path) -> Error {
    Error::Refused(format!(
        "{} was left as it is, since this change cannot be written without altering other parts of it; \
         an anchor or a merge key can cause that",
        path.display()
    ))
}

#[derive(Clone)]
pub(crate) struct Document {
    own: OnDisk,
    /// The zone file that it names.
    zones: Option<OnDisk>,
    /// All that the site's own file holds.
    written: Value,
    pub(crate) site: SiteFile,
    pub(crate) draft: Draft,
}

impl Document {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let own = OnDisk::read(path)?;
        let zone_file = SiteFile::parse(path, own.text.clone())?.zone_file;
        Self::of(own, zone_file.as_deref().map(OnDisk::read).transpose()?)
    }

    /// A site that is not saved yet. `map` leads from its folder.
    pub(crate) fn on_a_bare_map(path: &Path, map: &str) -> Result<Self> {
        let radius = wideberth_core::Robot::default().radius;
        let text =
            format!("version: {SITE_VERSION}\nmap: {}\nrobot:\n  radius: {radius}\n", word(map));
        Self::of(OnDisk { path: path.into(), bytes: None, text }, None)
    }

    fn of(own: OnDisk, zones: Option<OnDisk>) -> Result<Self> {
        let site = SiteFile::parse(&own.path, own.text.clone())?;
        let rules = match &zones {
            Some(file) => parse_zones(&file.path, &file.text)?
                .joined(&site.rules)
                .map_err(wideberth_site::Error::from)?,
            None => site.rules.clone(),
        };
        let written: Value = parse_yaml(&own.path, &own.text, false)?;
        let mut whole = written.clone();
        if let Some(file) = &zones {
            whole["zones"] = parse_yaml::<Value>(&file.path, &file.text, false)?["zones"].take();
        }
        Ok(Self { draft: Draft::of(&whole, &rules), own, zones, written, site })
    }

    pub(crate) fn has_the_text_of(&self, other: &Self) -> bool {
        let bytes = |it: &Self| {
            Vec::from_iter(it.zones.iter().chain([&it.own]).map(|file| file.bytes.clone()))
        };
        bytes(self) == bytes(other)
    }

    pub(crate) fn is_saved(&self) -> bool {
        self.own.bytes.is_some()
    }

    /// All that is not the page's to edit.
    fn other_keys(&self) -> Map<String, Value> {
        let mut all = self.written.as_object().cloned().unwrap_or_default();
        all.retain(|key, _| !SECTIONS.contains(&key.as_str()));
        all
    }

    /// The site that a draft stands for. Its `rules` hold all its zones.
    pub(crate) fn preview(&self, draft: &Draft) -> Result<SiteFile> {
        let mut all = self.other_keys();
        all.extend(draft.sections()?);
        let mut site = SiteFile::parse(&self.own.path, Value::Object(all).to_string())?;
        site.zone_file.clone_from(&self.site.zone_file);
        Ok(site)
    }

    /// Writes a draft, but only once the new text has been read back as just that.
    pub(crate) fn save(&mut self, draft: &Draft) -> Result<()> {
        let preview = self.preview(draft)?;
        let wanted = Draft::of(&parse_yaml(&self.own.path, &preview.text, false)?, &preview.rules);
        let (mut old, mut new) = (self.draft.sections()?, draft.sections()?);
        let zones = self.zones.as_ref().map(|file| {
            let [old, new] = [&mut old, &mut new].map(|all| {
                let zones = all.shift_remove("zones").unwrap_or(Value::Array(Vec::new()));
                Map::from_iter([("zones".into(), zones)])
            });
            file.edited(&old, &new)
        });
        let zones = zones.transpose()?;
        let next = Self::of(self.own.edited(&old, &new)?, zones).ok().filter(|next| {
            let holds = |draft: &Draft| draft.sections().map(Value::Object).unwrap_or_default();
            is_same(&holds(&next.draft), &holds(&wanted)) && next.other_keys() == self.other_keys()
        });
        let next = next.ok_or_else(|| unfaithful(&self.own.path))?;
        self.zones.iter().chain([&self.own]).try_for_each(OnDisk::check_unchanged)?;
        next.zones.iter().try_for_each(OnDisk::write)?;
        if let Err(error) = next.own.write() {
            self.zones.iter().try_for_each(OnDisk::write)?;
            return Err(error);
        }
        *self = next;
        Ok(())
    }
}
