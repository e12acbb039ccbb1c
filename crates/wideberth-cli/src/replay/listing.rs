//! The lines that a replay prints. Other programs depend on the JSON's names.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use wideberth_core::{Clearance, Unit};
use wideberth_map::{coordinates, counted};
use wideberth_service::wire::LogEntry;
use wideberth_service::{Answer, LogSource, Refusal};
use wideberth_settings::Settings;
use wideberth_site::Record;

use super::clock;
use crate::console;
use crate::report;

pub(super) struct Listing<'a> {
    out: &'a mut dyn Write,
    json: bool,
    /// When the first message was recorded, and how long ago that is.
    pub(super) began: Duration,
    pub(super) time: Duration,
    /// How many went well, and how many did not.
    plans: [usize; 2],
    recorded_paths: [usize; 2],
    failed_goals: usize,
    last_said: String,
    warned: HashMap<LogSource, BTreeSet<String>>,
    /// The last verdict and length for each goal and each topic of paths.
    verdicts: BTreeMap<String, (&'static str, f64)>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(out: &'a mut dyn Write, json: bool) -> Self {
        let (began, time, plans, recorded_paths, failed_goals, last_said, warned, verdicts) =
            Default::default();
        Self {
            out,
            json,
            began,
            time,
            plans,
            recorded_paths,
            failed_goals,
            last_said,
            warned,
            verdicts,
        }
    }

    /// The present moment, in words.
    pub(super) fn now(&self) -> String {
        let of_day = clock::of_day(self.began + self.time).map(|time| format!("  {time}"));
        format!("{:.2} s{}", self.time.as_secs_f64(), of_day.unwrap_or_default())
    }

    /// From the start to the present moment, in words.
    pub(super) fn span(&self) -> String {
        let first = clock::of_day(self.began).map(|time| format!("  {time}")).unwrap_or_default();
        format!("from 0 s{first} to {}", self.now())
    }

    /// Each warning is given once. A source whose warnings differ every time is heard only at first.
    pub(super) fn warn(&mut self, warning: &str, source: LogSource) {
        const MOST: usize = 5;
        let heard = self.warned.entry(source).or_default();
        let has_room = heard.len() < MOST || source == LogSource::Settings;
        if has_room && heard.insert(warning.into()) {
            console::warn(format_args!("at {}: {warning}", self.now()));
        }
    }

    pub(super) fn has_failed_plans(&self) -> bool {
        self.plans[1] > 0
    }

    /// A robot plans many times a second. People are told when the verdict changes, or a detour begins.
    fn is_news(&mut self, subject: String, verdict: &'static str, length: f64) -> bool {
        const DETOUR: f64 = 1.0;
        let last = self.verdicts.insert(subject, (verdict, length));
        self.json || last.is_none_or(|last| last.0 != verdict || length > last.1 + DETOUR)
    }

    fn line(&mut self, kind: &str, mut record: Value, text: &str) -> Result<()> {
        if !self.json {
            let seconds = format!("{:.2}", self.time.as_secs_f64());
            let indent = " ".repeat(8usize.saturating_sub(seconds.len()));
            return Ok(writeln!(
                self.out,
                "{indent}{}  {}",
                self.now(),
                text.replace(char::is_control, " ")
            )?);
        }
        record["kind"] = kind.into();
        record["time"] = self.time.as_secs_f64().into();
        record["time_of_day"] = clock::of_day(self.began + self.time).into();
        Ok(report::json_line(&mut self.out, &record)?)
    }

    pub(super) fn plan(
        &mut self,
        goal: usize,
        robot: usize,
        answer: &Answer,
        settings: &Settings,
    ) -> Result<()> {
        self.plans[usize::from(answer.result.is_err())] += 1;
        let (verdict, length) = match &answer.result {
            Ok(plan) => ("ok", plan.length),
            Err(Refusal::Failed(failure)) => (failure.cause.name(), 0.0),
            Err(refusal) => (refusal.name(), 0.0),
        };
        if !self.is_news(goal.to_string(), verdict, length) {
            return Ok(());
        }
        let mut record = match &answer.result {
            _ if !self.json => json!({}),
            Ok(plan) => {
                json!(Record::new(&Ok((**plan).clone()), settings, Unit::Metres))
            }
            Err(Refusal::Failed(failure)) => {
                json!(Record::new(&Err(failure.clone()), settings, Unit::Metres))
            }
            Err(refusal) => json!({ "status": refusal.name(), "message": answer.message }),
        };
        record["goal"] = goal.into();
        record["robot"] = settings.robots[robot].name.as_str().into();
        let ok = if answer.result.is_ok() { "ok: " } else { "" };
        self.line("plan", record, &format!("goal {goal}: {ok}{}", answer.message))
    }

    pub(super) fn recorded_path(
        &mut self,
        topic: &str,
        safe: bool,
        nearest: Option<Clearance>,
    ) -> Result<()> {
        self.recorded_paths[usize::from(!safe)] += 1;
        let (distance, at) =
            nearest.map(|nearest| (nearest.distance, [nearest.at.x, nearest.at.y])).unzip();
        let record = json!({ "topic": topic, "safe": safe, "min_clearance": distance, "at": at });
        let worst = nearest.map_or("no obstacles".into(), |nearest| {
            format!("clearance {:.3} m at {}", nearest.distance, coordinates(nearest.at))
        });
        let verdict = if safe { "safe" } else { "NOT SAFE" };
        if !self.is_news(topic.into(), verdict, 0.0) {
            return Ok(());
        }
        self.line("recorded_path", record, &format!("recorded on {topic}: {verdict}, {worst}"))
    }

    /// Lists the next answer whatever the last one was.
    pub(super) fn forget_verdicts(&mut self) {
        self.verdicts.clear();
    }

    /// A line of the robot's own log, unless it repeats the last one.
    pub(super) fn log(&mut self, entry: &LogEntry, is_failed_goal: bool) -> Result<()> {
        self.failed_goals += usize::from(is_failed_goal);
        if std::mem::replace(&mut self.last_said, entry.text.clone()) == entry.text {
            return Ok(());
        }
        let record = json!({ "node": entry.logger, "message": entry.text });
        self.line("log", record, &format!("{} said: {}", entry.logger, entry.text))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.plans == [0; 2] && self.recorded_paths == [0; 2]
    }

    /// Sums up, and says whether all went well.
    pub(super) fn close(self, goals: usize) -> Result<bool> {
        let [plans, paths] = [self.plans, self.recorded_paths].map(|[good, bad]| good + bad);
        let [failed, not_safe] = [self.plans[1], self.recorded_paths[1]];
        if !self.json {
            let [goals, plans, paths] =
                [(goals, "goal"), (plans, "plan"), (paths, "recorded path")]
                    .map(|(count, noun)| counted(count, noun));
            let given_up = if self.failed_goals > 0 {
                format!(", {} given up", self.failed_goals)
            } else {
                String::new()
            };
            writeln!(
                self.out,
                "{goals}{given_up}; {plans}, {failed} failed; {paths}, {not_safe} not safe"
            )?;
        }
        Ok(failed + not_safe + self.failed_goals == 0)
    }
}
