//! The report's chart of jobs an hour against robots. Lengths are in pixels.

use wideberth_tasks::Shift;

const SIZE: [f64; 2] = [640.0, 300.0];
const MARGIN: f64 = 50.0;

/// `shifts` are in the order of their sizes.
pub(super) fn throughput(shifts: &[&Shift]) -> String {
    let most_robots = shifts.iter().map(|shift| shift.robots.len()).max().unwrap_or(1) as f64;
    let most =
        shifts.iter().map(|shift| shift.free_flow.max(shift.jobs_per_hour())).fold(1.0, f64::max);
    let decade = 10_f64.powf((most / 5.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|first| first * decade)
        .into_iter()
        .find(|step| most / step <= 7.0)
        .unwrap_or(10.0 * decade);
    let lines = (most / step).ceil();
    let x = |shift: &Shift| MARGIN + SIZE[0] * shift.robots.len() as f64 / (most_robots + 0.5);
    let y = |jobs: f64| MARGIN / 2.0 + SIZE[1] * (1.0 - jobs / (lines * step));
    let label = |x: f64, y: f64, anchor: &str, text: String| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{text}</text>"#)
    };

    let mut parts = Vec::new();
    for jobs in (0..=lines as u32).map(|line| f64::from(line) * step) {
        parts.push(format!(r##"<path d="M{MARGIN} {:.0}h{}" stroke="#ddd"/>"##, y(jobs), SIZE[0]));
        parts.push(label(MARGIN - 6.0, y(jobs) + 4.0, "end", (jobs as f32).to_string()));
    }
    let curve = |jobs: fn(&Shift) -> f64, style: &str| {
        let points = shifts.iter().map(|shift| format!("{:.1},{:.1}", x(shift), y(jobs(shift))));
        format!(
            r#"<polyline points="{MARGIN},{} {}" fill="none" {style}/>"#,
            y(0.0),
            Vec::from_iter(points).join(" ")
        )
    };
    parts.push(curve(|shift| shift.free_flow, r##"stroke="#888" stroke-dasharray="6 4""##));
    parts.push(curve(Shift::jobs_per_hour, r##"stroke="#1565c0" stroke-width="2.5""##));
    for shift in shifts {
        let (x, jobs) = (x(shift), shift.jobs_per_hour());
        parts.push(format!(r##"<circle cx="{x:.1}" cy="{:.1}" r="4" fill="#1565c0"/>"##, y(jobs)));
        parts.push(label(x + 6.0, y(jobs) + 16.0, "start", format!("{jobs:.0}")));
        parts.push(label(x, y(0.0) + 18.0, "middle", shift.robots.len().to_string()));
    }
    parts.push(label(MARGIN + SIZE[0] / 2.0, y(0.0) + 38.0, "middle", "robots".into()));
    parts.push(label(0.0, 12.0, "start", "jobs an hour".into()));
    let [width, height] = SIZE.map(|side| side + 1.5 * MARGIN);
    format!(
        r#"<svg viewBox="0 0 {width} {height}" width="{width}" font-size="13" role="img">{}</svg>"#,
        parts.concat()
    )
}
