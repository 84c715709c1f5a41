"""Prints the bytes of llama.cpp's logits for three tokens. Arguments: library folder, model, vocabulary size."""

import ctypes
import sys


class Parameters(ctypes.Structure):
    """Larger than any structure that llama.cpp returns, so that its defaults can be handed back unread."""

    _fields_ = (("words", ctypes.c_uint64 * 64),)


folder, path, vocabulary = sys.argv[1:]
llama = ctypes.CDLL(f"{folder}/libllama.so")


def call(name, result, *arguments):
    function = getattr(llama, name)
    function.restype = result
    return function(*arguments)


call("llama_backend_init", None)
model = call(
    "llama_model_load_from_file", ctypes.c_void_p, path.encode(), call("llama_model_default_params", Parameters)
)
defaults = call("llama_context_default_params", Parameters)
context = ctypes.c_void_p(call("llama_init_from_model", ctypes.c_void_p, ctypes.c_void_p(model), defaults))
for token in map(ctypes.c_int32, (5, 6, 7)):
    batch = call("llama_batch_get_one", Parameters, ctypes.byref(token), 1)
    assert call("llama_decode", ctypes.c_int32, context, batch) == 0
    print(ctypes.string_at(call("llama_get_logits", ctypes.c_void_p, context), 4 * int(vocabulary)).hex())
