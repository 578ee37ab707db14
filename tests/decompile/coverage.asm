ps_5_0
dcl_input vCoverage
dcl_input_ps constant v0.x
dcl_output o0.x
dcl_output oMask
utof o0.x, vCoverage.x
or oMask, vCoverage.x, v0.x
ret
