//! The files of a run: JUnit XML, one HTML page, and a picture of each failure.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use wideberth_map::{Picture, check_output, escape_markup, printable, write_atomically};

use wideberth_site::Verdict;

const JUNIT: &str = "junit.xml";
pub(super) const PAGE: &str = "index.html";

/// How one scenario file went.
pub(super) struct Results<'a> {
    pub(super) path: &'a Path,
    pub(super) verdicts: Vec<Verdict>,
    /// The whole site as SVG, for the first files.
    pub(super) overview: Option<String>,
}

pub(super) type Run<'a> = [Results<'a>];

pub(super) fn failures<'a>(run: &'a Run<'a>) -> impl Iterator<Item = (&'a Path, &'a Verdict)> {
    let all = run.iter().flat_map(|Results { path, verdicts, .. }| {
        verdicts.iter().map(move |verdict| (*path, verdict))
    });
    all.filter(|(_, verdict)| !verdict.faults.is_empty())
}

/// The picture of the failure with this number, from 1.
pub(super) fn picture_path(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("failure-{number}.png"))
}

/// Takes away the verdict of an earlier run, which would outlive a run that is refused or killed.
pub(super) fn withdraw(folder: &Path) -> Result<()> {
    for path in [JUNIT, PAGE].map(|name| folder.join(name)).iter().filter(|path| path.is_file()) {
        std::fs::remove_file(path)
            .with_context(|| format!("{}: cannot be replaced", path.display()))?;
    }
    Ok(())
}

pub(super) fn write(folder: &Path, run: &Run<'_>, summary: &str) -> Result<()> {
    let mut number = 1;
    for svg in failures(run).filter_map(|(_, verdict)| verdict.picture.as_ref()) {
        Picture::save_svg(svg, &picture_path(folder, number))?;
        number += 1;
    }
    // Those of an earlier run would look like failures of this one.
    while let stale = picture_path(folder, number)
        && check_output(&stale).is_ok()
        && std::fs::remove_file(stale).is_ok()
    {
        number += 1;
    }
    write_atomically(&folder.join(PAGE), html(run, summary).as_bytes())?;
    // Last, so that it stands only for a run that came to its end.
    Ok(write_atomically(&folder.join(JUNIT), junit(run)?.as_bytes())?)
}

fn junit(run: &Run<'_>) -> Result<String> {
    let mut report = Report::new("wideberth");
    for Results { path, verdicts, .. } in run {
        let mut suite = TestSuite::new(printable(&path.to_string_lossy()));
        for verdict in verdicts {
            let mut status = TestCaseStatus::success();
            if let Some(first) = verdict.faults.first() {
                status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_message(printable(first)).set_description(printable(&format!(
                    "line {}:\n{}",
                    verdict.line,
                    verdict.faults.join("\n")
                )));
            }
            let mut case = TestCase::new(printable(&verdict.name), status);
            case.set_classname(printable(&path.to_string_lossy())).set_time(verdict.time);
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

fn html(run: &Run<'_>, summary: &str) -> String {
    let name_of = |path: &Path| escape_markup(&path.display().to_string());
    let mut body = format!(
        "<h1 class=\"{}\">{}</h1>\n",
        if failures(run).next().is_some() { "failed" } else { "ok" },
        escape_markup(summary)
    );
    for Results { path, overview, .. } in run {
        if let Some(overview) = overview {
            body += &format!(
                "<figure><figcaption>{}</figcaption>\n{overview}</figure>\n",
                name_of(path)
            );
        }
    }
    for (path, verdict) in failures(run) {
        let faults: String = verdict
            .faults
            .iter()
            .map(|fault| format!("<li>{}</li>", escape_markup(fault)))
            .collect();
        let name = escape_markup(&verdict.name);
        let picture = verdict.picture.as_deref().unwrap_or_default();
        body += &format!(
            "<section><h2>{name}</h2><p>{}, line {}</p><ul>{faults}</ul>\n{picture}</section>\n",
            name_of(path),
            verdict.line
        );
    }
    for Results { path, verdicts, .. } in run {
        let passed = verdicts.iter().filter(|verdict| verdict.faults.is_empty()).count();
        let open = if verdicts.len() <= 100 { " open" } else { "" };
        body += &format!(
            "<details{open}><summary>{}: {passed} of {} passed</summary><table>\n",
            name_of(path),
            verdicts.len()
        );
        for Verdict { name, faults, summary, .. } in verdicts {
            let word = if faults.is_empty() { "ok" } else { "failed" };
            body += &format!(
                "<tr><td class=\"{word}\">{word}</td><td>{}</td><td>{}</td></tr>\n",
                escape_markup(name),
                escape_markup(summary)
            );
        }
        body += "</table></details>\n";
    }
    include_str!("report.html").replace("<!-- body -->", &body)
}
