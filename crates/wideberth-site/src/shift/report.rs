//! The pictures of a study, and its page.

use wideberth_map::{Picture, counted, escape_markup};
use wideberth_tasks::{Activity, Shift, TICK};

use super::chart::throughput;
use super::study::{Study, clock, share};
use crate::setup::Setup;

const COLOURS: [&str; 5] = ["#1565c0", "#7fb2e5", "#66a65c", "#d9482b", "#cccccc"];
/// The animation shows so many seconds, so many times as fast, with a pose for every so many ticks.
const SHOWN: f64 = 3600.0;
const SPEED_UP: f64 = 10.0;
const TICKS_APART: usize = 4;
/// The map of waits names the longest few.
const MOST_NAMED: usize = 5;
const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;margin:2em auto;max-width:60em;padding:0 1em;color:#222}\
    td,th{padding:.2em .8em;text-align:right}svg{max-width:100%;height:auto}.maps{display:flex;flex-wrap:wrap;gap:2em}\
    .bar{display:flex;width:24em;color:#000;font-size:12px}.bar span{overflow:hidden;text-align:center}\
    .key{padding:.1em .5em;margin-right:.3em}.bar :first-child,.key:first-child{color:#fff}input{width:100%}";

impl Study {
    /// Where the robots of a shift waited.
    pub fn picture(&self, setup: &Setup, shift: &Shift) -> Picture<'_> {
        const WIDEST: f64 = 0.9;
        let longest = shift.waits.first().map_or(1.0, |wait| wait.1).max(60.0);
        let picture = shift.waits.iter().enumerate().fold(
            setup.picture(&self.costmap),
            |picture, (rank, &(at, seconds))| {
                let label = if rank < MOST_NAMED { clock(seconds) } else { String::new() };
                picture.disc(at, WIDEST * (seconds / longest).sqrt(), Picture::RED, label)
            },
        );
        picture
            .caption(Self::summary(shift))
            .caption("The area of a red disc is the time that robots waited there.")
    }

    fn animation(&self, setup: &Setup, shift: &Shift) -> String {
        let ticks = shift.ticks.min((SHOWN / TICK) as usize).next_multiple_of(TICKS_APART);
        let seconds = ticks as f64 * TICK / SPEED_UP;
        let robots = shift.robots.iter().zip(Picture::FLEET.into_iter().cycle());
        let picture =
            robots.fold(setup.picture(&self.costmap).size(800), |picture, (robot, colour)| {
                picture.moving(
                    (0..=ticks).step_by(TICKS_APART).map(|tick| robot.pose(tick)).collect(),
                    seconds,
                    colour,
                )
            });
        format!(
            r#"<input type="range" value="0" max="{seconds:.0}" step="0.1" aria-label="Go to a time" oninput="this.nextSibling.setCurrentTime(+this.value)">{}"#,
            picture
                .caption(format!(
                    "The first {} at {SPEED_UP} times the speed. The slider goes to a time.",
                    clock(ticks as f64 * TICK)
                ))
                .svg()
        )
    }

    /// One page, which needs no other file.
    pub fn report(&self, setup: &Setup, title: &str) -> String {
        let mut shifts: Vec<&Shift> = self.shifts.iter().collect();
        shifts.sort_by_key(|shift| shift.robots.len());
        let key = |it: Activity| {
            format!(
                r#"<span class="key" style="background:{}">{}</span>"#,
                COLOURS[it as usize],
                it.name()
            )
        };
        let section = |shift: &&Shift| {
            let failures = self
                .failures(shift)
                .into_iter()
                .map(|line| format!("<li>{}</li>", escape_markup(&line)));
            format!(
                r#"<details{}><summary>{}</summary><ul>{}</ul><div class="maps"><div>{}</div><div>{}</div></div></details>"#,
                if std::ptr::eq(*shift, self.largest()) { " open" } else { "" },
                counted(shift.robots.len(), "robot"),
                String::from_iter(failures),
                self.picture(setup, shift).size(800).svg(),
                self.animation(setup, shift),
            )
        };
        let title = escape_markup(title);
        format!(
            "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>{title}</title><style>{STYLE}</style><h1>{title}</h1>\
             <h2>Jobs an hour</h2><p>The dashed line is free flow: what the same robots would do if they could pass through each other.</p>{}\
             <h2>How their time was spent</h2><p>{}</p><table><tr><th>robots<th>jobs done<th>time<th>an hour<th>of free flow<th></tr>{}</table>\
             <h2>Where they waited, and how they drove</h2>{}</html>\n",
            throughput(&shifts),
            Activity::ALL.map(key).concat(),
            String::from_iter(shifts.iter().copied().map(row)),
            String::from_iter(shifts.iter().map(section)),
        )
    }
}

fn row(shift: &Shift) -> String {
    let part = |activity: Activity| {
        let percent = 100.0 * share(shift, activity);
        let label = if percent >= 7.0 { format!("{percent:.0}%") } else { String::new() };
        format!(
            r#"<span style="width:{percent:.2}%;background:{}" title="{} {percent:.1}%">{label}</span>"#,
            COLOURS[activity as usize],
            activity.name()
        )
    };
    format!(
        r#"<tr><td>{}<td>{} of {}<td>{}<td>{:.1}<td>{:.0}%<td><div class="bar">{}</div></tr>"#,
        shift.robots.len(),
        shift.done(),
        shift.jobs.len(),
        clock(shift.makespan),
        shift.jobs_per_hour(),
        100.0 * shift.efficiency(),
        Activity::ALL.map(part).concat(),
    )
}
