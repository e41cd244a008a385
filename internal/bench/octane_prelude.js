// Kiln runs only strict code, so the globals that Octane assigns without declaring are declared here.
var alert, result, setupEngine, nValue, eValue, dValue, pValue, qValue, dmp1Value, dmq1Value, coeffValue;
