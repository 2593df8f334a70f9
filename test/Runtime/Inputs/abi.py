"""Version 1 of the C interface, spelt out again so that a change to it fails a test."""

import ctypes
from ctypes import POINTER, Structure, c_char_p, c_int32, c_int64, c_size_t, c_void_p

import numpy as np

CPU, CUDA = 1, 2


class Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class Status(Structure):
    _fields_ = (("code", c_int32), ("message", c_char_p))


class Api(Structure):
    _fields_ = (
        ("call", ctypes.CFUNCTYPE(Status, c_void_p, c_void_p, c_void_p, c_void_p, c_size_t)),
        ("query", ctypes.CFUNCTYPE(Status, c_void_p, c_void_p, c_void_p, c_void_p)),
        ("prepare", ctypes.CFUNCTYPE(Status, c_void_p, c_int32, c_void_p, c_void_p, c_size_t)),
    )


class Library(Structure):
    _fields_ = (
        ("version", c_int64),
        ("api", POINTER(Api)),
        ("count", c_int64),
        ("functions", POINTER(POINTER(c_char_p))),
    )


def sizes(*values):
    return (c_int64 * len(values))(*values)


def tensor(array, **changes):
    result = Tensor(
        data=array.ctypes.data,
        device_type=CPU,
        ndim=array.ndim,
        code="iuf".index(array.dtype.kind),
        bits=array.itemsize * 8,
        lanes=1,
        shape=sizes(*array.shape),
        strides=sizes(*(stride // array.itemsize for stride in array.strides)),
    )
    result.array = array
    for field, value in changes.items():
        setattr(result, field, value)
    return result


def workspace(size):
    memory = np.full(size + 64, 0xFF, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size]


def _pointers(tensors):
    return (POINTER(Tensor) * len(tensors))(*(t and ctypes.pointer(t) for t in tensors))


def _describe(status):
    return "ok" if status.code == 0 else f"{status.code}: {status.message.decode()}"


class Function:
    def __init__(self, path, name):
        library = Library.in_dll(ctypes.CDLL(path), "sched_library")
        self.api = library.api[0]
        (self.handle,) = (f for f in library.functions[: library.count] if f[0] == name.encode())

    def __call__(self, *tensors, scratch=None):
        memory = (None, 0) if scratch is None else (scratch.ctypes.data, scratch.size)
        return _describe(self.api.call(self.handle, _pointers(tensors), None, *memory))

    def prepare(self, scratch, device=0):
        memory = scratch.ctypes.data, scratch.size
        return _describe(self.api.prepare(self.handle, device, None, *memory))
