# Three robots on one node. Each takes any path or cost parameter of its own; the rest are shared.
/**:
  ros__parameters:
    robots: [ant, bee, ox]
    radius: 0.22
    ant:
      radius: 0.15
    ox:
      radius: 0.4
      frame: ox/base_footprint   # the default is <robot>/base_link
