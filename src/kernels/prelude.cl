/* What every kernel file may assume. */
#pragma OPENCL FP_CONTRACT OFF
