ps_5_0
dcl_globalFlags refactoringAllowed | enableMinimumPrecision
dcl_constantbuffer cb1[2], immediateIndexed
dcl_sampler s0, mode_default
dcl_sampler s1, mode_comparison
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texturecubearray (float,float,float,float) t1
dcl_resource_texture2dms(4) (sint,sint,sint,sint) t2
dcl_input_ps_siv linear noperspective v0.xy, position
dcl_input_ps linear centroid v1.xyzw
dcl_input_ps constant v2.x
dcl_input_ps_sgv constant v3.x, is_front_face
dcl_output o0.xyzw
dcl_output oDepth
dcl_temps 3
sample_aoffimmi_indexable(-8,7,0)(texture2d)(float,float,float,float) r0.xyzw, v1.xyxx, t0.xyzw, s0
sample_c_lz r1.x, v1.xyzw, t1.xxxx, s1, l(0.5)
gather4_po r2.xyzw, v1.xyxx, v2.xxxx, t0.xyzw, s0.y
ldms r1.y, l(1, 2, 0, 0), t2.xyzw, l(3)
resinfo_rcpFloat r1.zw, l(0), t0.xxxy
deriv_rtx_fine r2.x, v0.x
eval_centroid r2.y, v1.y
discard_z v3.x
mul r2.z {min16f}, r2.x {def32 as min16f}, r2.y {def32 as min16f}
loop
  ige r2.w, r1.y, cb1[0].x
  breakc_nz r2.w
  switch v2.x
    case l(1)
    add_sat r0.xy, r0.xyxx, r1.zwzz
    break
    default
    if_z r1.x
      f32tof16 r0.z, r0.z
    else
      bfi r0.w, l(4), l(8), r1.y, r0.w
    endif
    break
  endswitch
  iadd r1.y, r1.y, l(1)
endloop
callc_nz r1.y, l0
movc o0.xyzw, r1.xxxx, r0.xyzw, r2.xyzw
mov oDepth, r1.x
ret
label l0
round_ne r0.x, r0.x
ret
