// With AVX-512, LLVM never finished a shift by one of bytes that were shuffled.
// RUN: sched-compile %s --target=cpu:triple=x86_64-linux-gnu:chip=znver4 --emit=asm -o %t.s
// RUN: sched-run %s --check

func.func @f(%x: tensor<26x32xi8>, %y: tensor<26x67xi8>, %init: tensor<26xi8>) -> tensor<26xi8> {
  %twice = linalg.add ins(%x, %x : tensor<26x32xi8>, tensor<26x32xi8>)
      outs(%x : tensor<26x32xi8>) -> tensor<26x32xi8>
  %all = tensor.concat dim(1) %twice, %y, %twice
      : (tensor<26x32xi8>, tensor<26x67xi8>, tensor<26x32xi8>) -> tensor<26x131xi8>
  %bits = linalg.reduce { arith.ori } ins(%all : tensor<26x131xi8>)
      outs(%init : tensor<26xi8>) dimensions = [1]
  return %bits : tensor<26xi8>
}
