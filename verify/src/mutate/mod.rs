//! Plants small faults in a shader, to measure how strong a pass is.
