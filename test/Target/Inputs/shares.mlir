// Every block of the cluster needs the sum.
func.func @shares(%x: tensor<2368xf32>) -> tensor<2368xf32> {
  %y = sched.kernel "shares" -> tensor<2368xf32> {
    %j = sched.axis "j" to 2368
    %add = sched.combiner "add" identity [-0.0 : f32] merge(%a: f32, %b: f32) {
      %c = arith.addf %a, %b : f32
      sched.yield %c : f32
    }
    %outer, %inner = sched.split %j by 64
    %sum = sched.stage "sum" [] reduce [%j] with %add
        loops [%outer: cluster, %inner: thread.x] at launch -> tensor<f32> {
      %element = sched.read %x[%j] : tensor<2368xf32>
      sched.yield %element : f32
    }
    %share = sched.stage "share" [%j] loops [%outer: cluster, %inner: thread.x] -> tensor<2368xf32> {
      %element = sched.read %x[%j] : tensor<2368xf32>
      %total = sched.read %sum[] : tensor<f32>
      %quotient = arith.divf %element, %total : f32
      sched.yield %quotient : f32
    }
    sched.yield %share : tensor<2368xf32>
  }
  return %y : tensor<2368xf32>
}
