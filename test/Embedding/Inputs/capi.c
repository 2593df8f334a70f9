// Compiles a program through the C API: capi INPUT TARGET LIB_DIRECTORY OUTPUT.

#include "sched-c/Sched.h"

#include <stdio.h>

static MlirStringRef ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

static void writeTo(MlirStringRef bytes, void *file) {
  fwrite(bytes.data, 1, bytes.length, file);
}

static void printNamespace(MlirDialectHandle handle, MlirContext context) {
  MlirDialect dialect = mlirDialectHandleLoadDialect(handle, context);
  writeTo(mlirDialectGetNamespace(dialect), stdout);
  puts(" is loaded");
}

static bool schedule(MlirModule module) {
  MlirPassManager pm = mlirPassManagerCreate(mlirModuleGetContext(module));
  mlirPassManagerAddOwnedPass(pm,
                              mlirCreateSchedConversionConvertLinalgToSched());
  mlirPassManagerAddOwnedPass(pm, mlirCreateSchedTransformsVectorize());
  MlirOperation copy = mlirOperationClone(mlirModuleGetOperation(module));
  bool isDone = mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(pm, copy));
  mlirSchedPrintLoops(copy, writeTo, stdout);
  mlirOperationDestroy(copy);
  mlirPassManagerDestroy(pm);
  return isDone;
}

static bool compile(MlirModule module, const char *target) {
  char pipeline[256];
  snprintf(pipeline, sizeof pipeline, "any(sched-pipeline{target=%s})", target);
  MlirPassManager pm = mlirPassManagerCreate(mlirModuleGetContext(module));
  bool isDone = mlirLogicalResultIsSuccess(
                    mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(pm),
                                          ref(pipeline), writeTo, stderr)) &&
                mlirLogicalResultIsSuccess(
                    mlirPassManagerRunOnOp(pm, mlirModuleGetOperation(module)));
  mlirPassManagerDestroy(pm);
  return isDone;
}

int main(int argc, char **argv) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirSchedRegisterDialects(registry);
  mlirSchedRegisterUpstreamDialects(registry);
  mlirSchedRegisterPasses();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);

  printNamespace(mlirGetDialectHandle__sched__(), context);
  printNamespace(mlirGetDialectHandle__nddma__(), context);
  printf("combiner: %d %d\n",
         mlirTypeIsASchedCombiner(mlirSchedCombinerTypeGet(context)),
         mlirTypeIsASchedCombiner(mlirTypeParseGet(context, ref("f32"))));

  MlirStringRef target = ref(argv[2]);
  MlirModule module = mlirModuleCreateParseFromFile(context, ref(argv[1]));
  FILE *library = fopen(argv[4], "wb");
  bool isDone = schedule(module) && compile(module, argv[2]) &&
                mlirLogicalResultIsSuccess(
                    mlirSchedEmitHeader(module, target, writeTo, stdout)) &&
                mlirLogicalResultIsSuccess(mlirSchedEmitLibrary(
                    module, target, ref(argv[3]), writeTo, library));
  fclose(library);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return !isDone;
}
