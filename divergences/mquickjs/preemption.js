// Reason: Several apps share one task, so a run can stop after a budget and go on later.
// API: JS_*Budget JS_Resume JS_Abandon JS_SUSPENDED
Array.from({ length: 1000 }, (_, i) => i).reduce((sum, i) => sum + i);
