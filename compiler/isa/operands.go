package isa

// NamesConstant says whether the operand is an index into the function's window of constants.
func (o Operand) NamesConstant() bool { return o >= Const && o <= WideFunction }
