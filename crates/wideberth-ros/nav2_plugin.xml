<library path="wideberth_nav2_plugin">
  <class type="wideberth::Planner" base_class_type="nav2_core::GlobalPlanner">
    <description>Plans paths on which the robot touches nothing along their whole length.</description>
  </class>
</library>
