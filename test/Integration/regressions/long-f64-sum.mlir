// The reference adds in order, and strays further than a sum in blocks.
// RUN: sched-run %s --check --values=0.1

func.func @sum(%x: tensor<131101xf64>, %init: tensor<f64>) -> tensor<f64> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<131101xf64>)
      outs(%init : tensor<f64>) dimensions = [0]
  return %sum : tensor<f64>
}
