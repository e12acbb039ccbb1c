//! `wideberth test`: a team's maps and routes, checked as a test suite is.

mod reports;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use wideberth_settings::{ParameterFile, SiteFile};
use wideberth_site::{Baseline, Setup, Sources, Suite, Tests, Verdict, baseline_path};

use self::reports::{Results, Run};
use crate::loading::tell;
use crate::options::Threads;
use crate::{console, progress, report};

/// A change that breaks every route must not take minutes to draw.
const MOST_PICTURES: usize = 100;

/// Run the tests of site files: routes with what is expected of them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth test scenarios/
  wideberth test scenarios/office.yaml --record")]
pub(crate) struct Arguments {
    /// Site or scenario files, or folders to search for them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// Write today's results as each file's baseline, if all its cases pass
    #[arg(long, conflicts_with = "filter")]
    record: bool,
    /// Run only the cases whose name holds this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Where to write index.html, junit.xml and the pictures of failures
    #[arg(long, value_name = "FOLDER", default_value = "wideberth-report")]
    report: PathBuf,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    reports::withdraw(&arguments.report)?;
    arguments.threads.start()?;
    let mut paths = Vec::new();
    for path in &arguments.paths {
        if path.is_dir() { find_scenarios(path, &mut paths)? } else { paths.push(path.clone()) }
    }
    let sites = paths.iter().map(|path| SiteFile::read(path)).collect::<Result<Vec<_>, _>>()?;
    let tests = sites.iter().map(Tests::of).collect::<Result<Vec<_>, _>>()?;
    let suites = sites.iter().zip(&tests).map(|(site, tests)| load(arguments, site, tests));
    let suites = suites.collect::<Result<Vec<_>>>()?;
    let total: usize = suites.iter().map(Suite::case_count).sum();
    ensure!(total > 0, "no case was found, so nothing was tested");

    let bar = progress::bar(total);
    let mut run = Vec::new();
    for suite in suites {
        let pictures = MOST_PICTURES.saturating_sub(reports::failures(&run).count());
        let verdicts = suite.run(pictures, || bar.inc(1))?;
        let is_drawn = !verdicts.is_empty() && run.len() < MOST_PICTURES;
        let overview = is_drawn.then(|| suite.overview(&verdicts)).transpose()?;
        run.push(Results { path: suite.path(), verdicts, overview });
    }
    drop(bar);

    let failed = reports::failures(&run).count();
    let summary = format!("{} passed, {failed} failed", total - failed);
    for Results { path, verdicts, .. } in &run {
        if arguments.record && verdicts.iter().all(Verdict::has_passed) {
            let cases = verdicts.iter().map(|verdict| (verdict.name.as_str(), &verdict.recorded));
            Baseline::write(&baseline_path(path), cases)?;
        }
    }
    reports::write(&arguments.report, &run, &summary)?;
    for Results { path, verdicts, .. } in &run {
        if arguments.json {
            verdicts.iter().try_for_each(|verdict| report::json_line(out, &verdict.json(path)))?;
        } else {
            list(path, verdicts, arguments.record, out)?;
        }
    }
    if !arguments.json {
        explain_failures(arguments, &run, out)?;
        writeln!(out, "\nreport: {}\n{summary}", arguments.report.join(reports::PAGE).display())?;
    }
    Ok(failed == 0)
}

/// Checks all that can be wrong with a file, before anything is planned.
fn load<'a>(arguments: &Arguments, site: &SiteFile, tests: &'a Tests) -> Result<Suite<'a>> {
    let path = site.path.display();
    ensure!(tests.count()? > 0, "{path}: holds no case, nor two places to test the ways between");
    let map = site.read_map().with_context(|| path.to_string())?;
    map.warnings.iter().for_each(console::warn);
    let setup = Setup::of_site(site, map, site.read_rules()?, &Sources::default(), tell)?;
    let baseline =
        if arguments.record { None } else { Baseline::read(&baseline_path(&site.path))? };
    Ok(Suite::new(tests, setup, arguments.filter.as_deref().unwrap_or_default(), baseline)?)
}

fn list(path: &Path, verdicts: &[Verdict], is_recording: bool, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{}", path.display())?;
    for verdict in verdicts {
        let word = if verdict.has_passed() { "ok    " } else { "FAILED" };
        write!(out, "  {word} {}", verdict.name.replace(char::is_control, " "))?;
        if verdict.goal_moved > 0.0 {
            write!(
                out,
                " (the goal is out of reach, and `tolerance` moved it by {:.2})",
                verdict.goal_moved
            )?;
        }
        writeln!(out)?;
    }
    if is_recording {
        let all_passed = verdicts.iter().all(Verdict::has_passed);
        let what = if all_passed { "recorded" } else { "cases failed, so left as it was:" };
        writeln!(out, "  {what} {}", baseline_path(path).display())?;
    }
    Ok(())
}

fn explain_failures(arguments: &Arguments, run: &Run<'_>, out: &mut impl Write) -> Result<()> {
    for (number, (path, verdict)) in (1..).zip(reports::failures(run)) {
        writeln!(
            out,
            "\nFAILED {} ({}, line {})",
            verdict.name.replace(char::is_control, " "),
            path.display(),
            verdict.line
        )?;
        verdict.faults.iter().try_for_each(|fault| writeln!(out, "  {fault}"))?;
        match verdict.picture {
            Some(_) => writeln!(
                out,
                "  picture: {}",
                reports::picture_path(&arguments.report, number).display()
            )?,
            None => {
                writeln!(out, "  no picture past the first {MOST_PICTURES} failures; use --filter")?
            }
        }
    }
    Ok(())
}

/// Every YAML file that is not plainly a map, a zone file or a parameter file, so that a broken scenario is
/// reported rather than passed over.
fn find_scenarios(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut paths: Vec<PathBuf> = entries
        .with_context(|| format!("{}: cannot be read", folder.display()))?
        .iter()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    for path in paths
        .into_iter()
        .filter(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.'))
    {
        let is_yaml = path.extension().is_some_and(|extension| {
            ["yaml", "yml"].iter().any(|yaml| extension.eq_ignore_ascii_case(yaml))
        });
        if path.is_dir() && !path.is_symlink() {
            find_scenarios(&path, found)?;
        } else if is_yaml && !is_of_another_kind(&path) {
            found.push(path);
        }
    }
    Ok(())
}

fn is_of_another_kind(path: &Path) -> bool {
    #[derive(Deserialize)]
    struct Map {
        #[serde(rename = "image")]
        _image: IgnoredAny,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct ZoneFile {
        #[serde(rename = "version")]
        _version: IgnoredAny,
        #[serde(rename = "zones", deserialize_with = "Option::deserialize")]
        _zones: Option<Vec<IgnoredAny>>,
    }
    wideberth_map::read_yaml::<ZoneFile>(path).is_ok()
        || wideberth_map::read_yaml::<Map>(path).is_ok()
        || ParameterFile::read(path).is_ok()
}
