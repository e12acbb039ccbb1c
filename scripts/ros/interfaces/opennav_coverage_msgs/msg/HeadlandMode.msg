string mode "UNKNOWN"
float32 width 2.0
