wideberth:
  ros__parameters:
    footprint: "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"
    zones: samples/warehouse-zones.yaml
    layers: [floor, low, high]
    floor: {type: static}
    low:
      type: voxel
      observation_sources: camera
      camera: {topic: points, data_type: PointCloud2, min_obstacle_height: 0.05}
    high:
      observation_sources: scan
      scan: {expected_update_rate: 0.5}
