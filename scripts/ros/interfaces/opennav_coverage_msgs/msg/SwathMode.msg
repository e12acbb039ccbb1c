string objective "UNKNOWN"
string mode "UNKNOWN"
float32 best_angle 0.0
float32 step_angle 1.7453e-2
