ps_5_0
dcl_immediateConstantBuffer { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } }
dcl_function_body fb0
dcl_function_body fb1
dcl_function_table ft0 = {fb0}
dcl_function_table ft1 = {fb1}
dcl_interface_dynamicindexed fp0[2][1] = {ft0, ft1}
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xy
dcl_input_ps linear sample v1.xy
dcl_input vCoverage
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_output oMask
dcl_temps 2
dcl_indexableTemp x0[4], 2
dcl_indexrange v0.xy 2
ftou r0.xy, v0.xyxx
retc_z r0.y
loop
  switch r0.x
    case l(0)
    case l(1)
    continuec_nz r0.y
    default
    call l0
    break
    case l(2)
    continue
    nop
    case l(3)
    ret
  endswitch
  if_nz x0[r0.x + 1].y
    sample r1.xyzw, v0.xyxx, t0.xyzw, s0
    break
  else
    mov x0[r0.y + 0].xy, icb[r0.x + 0].zwzz
    discard_z v[r0.x + 0].x
  endif
  breakc_nz r1.w
endloop
nop
callc_z r1.x, l0
fcall fp0[r0.x + 0][0]
mov o[r0.y + 0].xyzw, r1.xyzw
mov oMask, vCoverage.x
ret
label l0
deriv_rty r1.xy, v1.xyxx
retc_nz r1.x
iadd r0.x, r0.x, l(1)
ret
label fb0
mov r0.zw, this[r0.x + 0].xxxy
mov r1.xyzw, cb[r0.z + 0][r0.w + 1].xyzw
ret
label fb1
mov r0.zw, this[1].zzzw
sample_l_indexable(texture2d)(float,float,float,float) r1.xyzw, v0.xyxx, t[r0.z + 0].xyzw, s[r0.w + 0], l(0)
ret
