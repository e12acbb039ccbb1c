string mode "UNKNOWN"
int32[] skip_ids
float32 offset 0.0
