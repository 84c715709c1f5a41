// The buffers that CUPTI writes its activity records into.
#pragma once

#include "collectors/cuda/cupti.h"

namespace reckon::cuda {

// CUPTI's two buffer callbacks.
void lendBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords);
void readBuffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size, std::size_t validSize);

// Whether CUPTI has returned a buffer that another tool had lent it.
bool sawForeignBuffer();

} // namespace reckon::cuda
