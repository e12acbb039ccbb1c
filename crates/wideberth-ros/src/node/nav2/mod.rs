//! All that the rest of Nav2 expects of its planner server.

mod actions;
mod costmap;
mod goals;
mod layout;
mod lifecycle;

use anyhow::Result;
pub(crate) use costmap::RawCostmap;
use r2r::QosProfile;
use r2r::geometry_msgs::msg::PolygonStamped;
use wideberth_ros::settings::Settings;

use self::goals::Goals;
use self::lifecycle::Lifecycle;
use crate::driver::Driver;
use crate::listener::Listener;
use crate::publishers::Outlet;

pub(crate) struct Nav2 {
    lifecycle: Lifecycle,
    /// Those of `compute_path_to_pose`, and of `compute_path_through_poses`.
    goals: [Goals; 2],
    /// `None` where Nav2's own costmap node publishes it.
    footprint: Option<Outlet<PolygonStamped>>,
}

impl Nav2 {
    pub(crate) fn new(control: &mut Listener, settings: &Settings) -> Result<Self> {
        let owns_costmap = !settings.wiring.external_costmap;
        costmap::serve(control, owns_costmap)?;
        let footprint = owns_costmap.then(|| {
            Outlet::new(
                &mut control.node,
                "global_costmap/published_footprint",
                QosProfile::default(),
            )
        });
        Ok(Self {
            footprint: footprint.transpose()?,
            goals: [
                actions::serve::<layout::ToPose>(control)?,
                actions::serve::<layout::ThroughPoses>(control)?,
            ],
            lifecycle: Lifecycle::new(control, settings.wiring.bond_period)?,
        })
    }

    /// For the handlers of its own services, which exist only when it does.
    fn of(driver: &mut Driver) -> &mut Self {
        driver.nav2.as_mut().expect("Nav2's services are made with it")
    }

    pub(crate) fn is_active(&self) -> bool {
        self.lifecycle.is_active()
    }

    pub(crate) fn tick(driver: &mut Driver) {
        let now = driver.now();
        let Some(nav2) = &mut driver.nav2 else { return };
        nav2.goals.iter_mut().for_each(|goals| goals.expire(now.steady));
        if let (true, Some(outlet), Some(footprint)) =
            (nav2.is_active(), &nav2.footprint, costmap::footprint(&driver.service, now.ros))
        {
            outlet.send(&footprint);
        }
    }

    pub(crate) fn heartbeat(driver: &mut Driver) {
        Self::of(driver).lifecycle.heartbeat();
    }

    /// Aborts the goals in progress and breaks the bond, as the process ends.
    pub(crate) fn leave(driver: &mut Driver) {
        if driver.nav2.is_some() {
            actions::abort_all(driver, "the planner is shutting down");
            Self::of(driver).lifecycle.break_bond();
        }
    }
}
