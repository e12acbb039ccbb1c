string mode "UNKNOWN"
string continuity_mode "UNKNOWN"
float32 turn_point_distance 0.1
