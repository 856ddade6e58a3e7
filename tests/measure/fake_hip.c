#include "fake_gpus.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static int current;

const char *hipGetErrorName(unsigned error)
{
    return fake_error_name(error);
}

unsigned hipGetDeviceCount(int *count)
{
    return fake_count(count);
}

unsigned hipDeviceGetName(char *name, int size, int device)
{
    return fake_name(name, size, device);
}

unsigned hipDeviceGetPCIBusId(char *address, int size, int device)
{
    return fake_address(address, size, device);
}

unsigned hipDeviceCanAccessPeer(int *can, int device, int peer)
{
    return fake_can_access(can, device, peer);
}

unsigned hipDeviceEnablePeerAccess(int peer, unsigned flags)
{
    return flags ? FAKE_INVALID_VALUE : fake_enable_access(current, peer);
}

unsigned hipSetDevice(int device)
{
    current = device;
    return 0;
}

unsigned hipDeviceSynchronize(void)
{
    return fake_synchronize();
}

unsigned hipMalloc(char **pointer, size_t size)
{
    return fake_allocate(current, pointer, size);
}

unsigned hipMemcpyHtoD(void *to, const void *from, size_t size)
{
    return fake_upload(current, to, from, size);
}

unsigned hipMemcpyDtoH(void *to, void *from, size_t size)
{
    return fake_download(current, to, from, size);
}

unsigned hipMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    return fake_copy_peer(to, to_device, from, from_device, size);
}
