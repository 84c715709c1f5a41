// Vulkan work in named steps, each of which answers with a checksum of its results. It does not know of Reckon.
// With VULKAN_STEPS_OLD set it asks for Vulkan 1.0, where no calibrated timestamps can be had.
#include "collectors/vulkan/shader_objects.h"
#include "steps.h"

#include <unistd.h>
#include <vulkan/vulkan.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <utility>

namespace {

constexpr std::uint32_t valueCount = 256;
constexpr VkPipelineStageFlags allStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr VkAccessFlags allAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr VkCommandBufferUsageFlags simultaneous = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
const bool isOld = std::getenv("VULKAN_STEPS_OLD") != nullptr;

using Fill = std::function<void(VkCommandBuffer)>;

void check(VkResult result) {
    if (result != VK_SUCCESS) {
        std::fprintf(stderr, "a Vulkan call returned %d\n", result);
        std::exit(1);
    }
}

// make(vkCreateFence, device, info)
template <typename Info, typename Handle>
Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), VkDevice device,
            const std::type_identity_t<Info>& info) {
    Handle handle{};
    check(create(device, &info, nullptr, &handle));
    return handle;
}

VkInstance makeInstance() {
    const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = isOld ? VK_API_VERSION_1_0 : VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &extension};
    VkInstance instance{};
    check(vkCreateInstance(&info, nullptr, &instance));
    return instance;
}

VkPhysicalDevice findDevice(VkInstance instance) {
    std::array<VkPhysicalDevice, 16> all{};
    std::uint32_t count = all.size();
    vkEnumeratePhysicalDevices(instance, &count, all.data());
    for (std::uint32_t index = 0; index < count; ++index) {
        VkPhysicalDeviceProperties properties{};
        vkGetPhysicalDeviceProperties(all[index], &properties);
        if ((properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) == steps::wantsGpu())
            return all[index];
    }
    std::fputs(steps::wantsGpu() ? "Vulkan has no GPU\n" : "lavapipe is not installed\n", stderr);
    std::exit(1);
}

std::uint32_t findHostMemory(VkPhysicalDevice device, std::uint32_t allowedTypes) {
    constexpr VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(device, &memory);
    std::uint32_t type = 0;
    while ((allowedTypes >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
        ++type;
    return type;
}

// A transfer-only one, or else the first.
std::uint32_t findTransferFamily(VkPhysicalDevice device) {
    std::array<VkQueueFamilyProperties, 16> families{};
    std::uint32_t count = families.size();
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
    constexpr VkQueueFlags kinds = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
    for (std::uint32_t family = 0; family < count; ++family) {
        if ((families[family].queueFlags & kinds) == VK_QUEUE_TRANSFER_BIT)
            return family;
    }
    return 0;
}

void barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, allAccess, allAccess};
    vkCmdPipelineBarrier(commands, allStages, allStages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

void pass(VkCommandBuffer commands, VkRenderingFlags flags) {
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, flags, {{0, 0}, {8, 8}}, 1};
    vkCmdBeginRendering(commands, &info);
    vkCmdEndRendering(commands);
}

std::vector<char> shaderCode() {
    std::ifstream file(SHADER_PATH, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

struct Gpu {
    VkDevice device{};
    std::uint32_t family = 0;
    VkQueue queue{};
    VkBuffer buffer{};
    VkDeviceMemory memory{};
    std::uint32_t* values = nullptr;
    VkDescriptorSetLayout setLayout{};
    VkDescriptorPool descriptors{};
    VkDescriptorSet set{};
    VkPipelineLayout layout{};
    VkPipeline named{};
    VkPipeline unnamed{};
    VkCommandPool pool{};
    VkFence fence{};

    explicit Gpu(VkInstance instance, bool forTransfers = false) {
        const VkPhysicalDevice physical = findDevice(instance);
        family = forTransfers ? findTransferFamily(physical) : 0;
        makeDevice(physical);
        makeBuffer(physical);
        makePipelines(instance);
        pool = make(vkCreateCommandPool, device,
                    {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family});
        fence = make(vkCreateFence, device, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    }

    void makeDevice(VkPhysicalDevice physical) {
        const float priority = 1;
        const VkDeviceQueueCreateInfo queues{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
        VkPhysicalDeviceVulkan12Features older{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                               .hostQueryReset = VK_TRUE,
                                               .timelineSemaphore = VK_TRUE};
        const VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                        .pNext = &older,
                                                        .synchronization2 = VK_TRUE,
                                                        .dynamicRendering = VK_TRUE};
        const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, isOld ? nullptr : &features, 0, 1, &queues};
        check(vkCreateDevice(physical, &info, nullptr, &device));
        vkGetDeviceQueue(device, family, 0, &queue);
    }

    void makeBuffer(VkPhysicalDevice physical) {
        buffer = make(vkCreateBuffer, device,
                      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                       .size = valueCount * sizeof *values,
                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT
                              | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT});
        VkMemoryRequirements needs{};
        vkGetBufferMemoryRequirements(device, buffer, &needs);
        memory = make(vkAllocateMemory, device,
                      {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                       findHostMemory(physical, needs.memoryTypeBits)});
        check(vkBindBufferMemory(device, buffer, memory, 0));
        check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&values)));
        std::fill_n(values, valueCount, 1);

        constexpr VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        const VkDescriptorSetLayoutBinding binding{0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
        setLayout = make(vkCreateDescriptorSetLayout, device,
                         {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
        const VkDescriptorPoolSize size{type, 1};
        descriptors = make(vkCreateDescriptorPool, device,
                           {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size});
        const VkDescriptorSetAllocateInfo wanted{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, descriptors,
                                                 1, &setLayout};
        check(vkAllocateDescriptorSets(device, &wanted, &set));
        const VkDescriptorBufferInfo whole{buffer, 0, VK_WHOLE_SIZE};
        const VkWriteDescriptorSet write{
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 0, 0, 1, type, nullptr, &whole};
        vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    }

    void makePipelines(VkInstance instance) {
        const VkPushConstantRange job{VK_SHADER_STAGE_COMPUTE_BIT, 0, 8};
        layout = make(vkCreatePipelineLayout, device,
                      {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout, 1, &job});
        const std::vector<char> code = shaderCode();
        const VkShaderModule module = make(vkCreateShaderModule, device,
                                           {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                            reinterpret_cast<const std::uint32_t*>(code.data())});
        std::uint32_t salt = 0;
        const VkSpecializationMapEntry entry{0, 0, sizeof salt};
        const VkSpecializationInfo constants{1, &entry, sizeof salt, &salt};
        const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                               .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr,
                                                         0, VK_SHADER_STAGE_COMPUTE_BIT, module, "main", &constants},
                                               .layout = layout};
        for (VkPipeline* pipeline : {&named, &unnamed}) {
            ++salt;
            check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, pipeline));
        }
        vkDestroyShaderModule(device, module, nullptr);
        const VkDebugUtilsObjectNameInfoEXT name{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                                 VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<std::uint64_t>(named),
                                                 "scramble"};
        const PFN_vkVoidFunction setName = vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT");
        check(reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(setName)(device, &name));
    }

    void destroy() const {
        vkDestroyFence(device, fence, nullptr);
        vkDestroyCommandPool(device, pool, nullptr);
        vkDestroyPipeline(device, named, nullptr);
        vkDestroyPipeline(device, unnamed, nullptr);
        vkDestroyPipelineLayout(device, layout, nullptr);
        vkDestroyDescriptorPool(device, descriptors, nullptr);
        vkDestroyDescriptorSetLayout(device, setLayout, nullptr);
        vkDestroyBuffer(device, buffer, nullptr);
        vkFreeMemory(device, memory, nullptr);
        vkDestroyDevice(device, nullptr);
    }

    VkCommandBuffer allocate(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) const {
        const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool, level, 1};
        VkCommandBuffer commands{};
        check(vkAllocateCommandBuffers(device, &info, &commands));
        return commands;
    }

    static void begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage = 0) {
        const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
        const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage, &nothing};
        check(vkBeginCommandBuffer(commands, &info));
    }

    VkCommandBuffer record(const Fill& fill, VkCommandBufferUsageFlags usage = 0,
                           VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) const {
        const VkCommandBuffer commands = allocate(level);
        begin(commands, usage);
        fill(commands);
        check(vkEndCommandBuffer(commands));
        return commands;
    }

    void bind(VkCommandBuffer commands, VkPipeline pipeline, std::uint32_t first, std::uint32_t rounds = 64) const {
        const std::array job{first, rounds};
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof job, job.data());
    }

    // Dispatches, each after a barrier.
    Fill chain(int length) const {
        return [=, this](VkCommandBuffer commands) {
            bind(commands, named, 0);
            for (int done = 0; done < length; ++done) {
                barrier(commands);
                vkCmdDispatch(commands, 4, 1, 1);
            }
        };
    }

    void submit(const std::vector<VkCommandBuffer>& buffers) const {
        const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = static_cast<std::uint32_t>(buffers.size()),
                                 .pCommandBuffers = buffers.data()};
        check(vkQueueSubmit(queue, 1, &batch, fence));
    }

    void wait() const {
        check(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
        check(vkResetFences(device, 1, &fence));
    }

    // Waits, and leaves the values as they were at first.
    std::string result() const {
        wait();
        std::string sum = steps::checksum({values, values + valueCount});
        std::fill_n(values, valueCount, 1);
        return sum;
    }

    std::string run(const std::vector<VkCommandBuffer>& buffers) const {
        submit(buffers);
        return result();
    }
};

std::string groups(const Gpu& gpu) {
    const VkCommandBuffer buffer = gpu.record([&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, gpu.buffer, 0, 128, 7);
        barrier(commands);
        for (const std::uint32_t first : {0, 16, 32}) {
            gpu.bind(commands, first == 16 ? gpu.unnamed : gpu.named, first);
            vkCmdDispatch(commands, first == 16 ? 3 : 8, 2, 1);
        }
        barrier(commands);
        const VkBufferCopy region{0, 512, 64};
        vkCmdCopyBuffer(commands, gpu.buffer, gpu.buffer, 1, &region);
        barrier(commands);
        vkCmdDispatchIndirect(commands, gpu.buffer, 1000);
    });
    std::string result = gpu.run({buffer});
    vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &buffer);
    return result;
}

std::string secondaries(const Gpu& gpu, VkCommandBufferUsageFlags usage) {
    const auto secondary = [&] { return gpu.record(gpu.chain(2), usage, VK_COMMAND_BUFFER_LEVEL_SECONDARY); };
    const VkCommandBuffer first = secondary();
    const std::array both{first, usage == simultaneous ? first : secondary()};
    return gpu.run({gpu.record([&](VkCommandBuffer commands) {
        gpu.chain(1)(commands);
        vkCmdExecuteCommands(commands, both.size(), both.data());
    })});
}

// The submit returns, and more is recorded, while the device cannot start.
std::string secondVariants(const Gpu& gpu, bool released) {
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphore gate = make(vkCreateSemaphore, gpu.device, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
    const VkCommandBuffer buffer = gpu.record([&](VkCommandBuffer commands) {
        gpu.bind(commands, gpu.named, 0);
        vkCmdDispatchBase(commands, 0, 0, 0, 5, 1, 1);
        const VkMemoryBarrier2 memory{
            VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, allStages, allAccess, allStages, allAccess};
        const VkDependencyInfo dependency{VK_STRUCTURE_TYPE_DEPENDENCY_INFO, nullptr, 0, 1, &memory};
        vkCmdPipelineBarrier2(commands, &dependency);
        const VkBufferCopy2 region{VK_STRUCTURE_TYPE_BUFFER_COPY_2, nullptr, 0, 512, 20};
        const VkCopyBufferInfo2 copy{VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2, nullptr, gpu.buffer, gpu.buffer, 1, &region};
        vkCmdCopyBuffer2(commands, &copy);
    });
    const VkSemaphoreSubmitInfo waited{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, gate, 1, allStages};
    const VkCommandBufferSubmitInfo entry{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, buffer};
    const VkSubmitInfo2 batch{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &waited, 1, &entry};
    check(vkQueueSubmit2(gpu.queue, 1, &batch, gpu.fence));
    gpu.record(gpu.chain(1));
    if (!released)
        return "stuck";
    const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate, 1};
    check(vkSignalSemaphore(gpu.device, &signal));
    return gpu.result();
}

// Answers with two lengths from its own timestamps: one inside a group of two dispatches, and one around it.
std::string profiled(const Gpu& gpu) {
    std::array<std::uint64_t, 4> ticks{};
    const VkQueryPool queries =
        make(vkCreateQueryPool, gpu.device,
             {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, ticks.size()});
    gpu.run({gpu.record([&](VkCommandBuffer commands) {
        const auto stamp = [&](std::uint32_t query) {
            vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, query);
        };
        vkCmdResetQueryPool(commands, queries, 0, ticks.size());
        gpu.bind(commands, gpu.named, 0, 100'000);
        stamp(0);
        vkCmdDispatch(commands, 1, 1, 1);
        stamp(1);
        vkCmdDispatch(commands, 1, 1, 1);
        stamp(2);
        barrier(commands);
        stamp(3);
    })});
    check(vkGetQueryPoolResults(gpu.device, queries, 0, ticks.size(), sizeof ticks, ticks.data(), sizeof ticks[0],
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    return std::to_string(ticks[2] - ticks[1]) + " " + std::to_string(ticks[3] - ticks[0]);
}

// Query commands between two dispatches, with no barrier.
std::string upkeep(const Gpu& gpu) {
    const VkQueryPool queries =
        make(vkCreateQueryPool, gpu.device,
             {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 4});
    return gpu.run({gpu.record([&](VkCommandBuffer commands) {
        gpu.chain(1)(commands);
        vkCmdResetQueryPool(commands, queries, 0, 2);
        vkCmdResetQueryPool(commands, queries, 2, 2);
        gpu.chain(1)(commands);
    })});
}

// Needs the stand-in for a newer driver.
std::string newerCommands(const Gpu& gpu) {
    const auto find = [&]<typename Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(vkGetDeviceProcAddr(gpu.device, name));
    };
    PFN_vkCreateShadersEXT createShaders = nullptr;
    PFN_vkCmdBindShadersEXT bindShaders = nullptr;
    PFN_vkSetDebugUtilsObjectNameEXT setName = nullptr;
    void (*endPass)(VkCommandBuffer, const void*) = nullptr;
    void (*sharpen)(VkCommandBuffer, float, int, int, int, int, int, int, int) = nullptr;
    find(createShaders, "vkCreateShadersEXT");
    find(bindShaders, "vkCmdBindShadersEXT");
    find(setName, "vkSetDebugUtilsObjectNameEXT");
    find(sharpen, "vkCmdSharpenFUTURE");

    const std::vector<char> code = shaderCode();
    const VkPushConstantRange job{VK_SHADER_STAGE_COMPUTE_BIT, 0, 8};
    const VkShaderCreateInfoEXT info{.stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                     .codeSize = code.size(),
                                     .pCode = code.data(),
                                     .pName = "main",
                                     .pSetLayouts = &gpu.setLayout,
                                     .pPushConstantRanges = &job};
    std::array<VkShaderEXT, 2> shaders{};
    for (VkShaderEXT& shader : shaders)
        check(createShaders(gpu.device, 1, &info, nullptr, &shader));
    const VkDebugUtilsObjectNameInfoEXT name{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                             VK_OBJECT_TYPE_SHADER_EXT, reinterpret_cast<std::uint64_t>(shaders[0]),
                                             "object"};
    check(setName(gpu.device, &name));
    return gpu.run({gpu.record([&](VkCommandBuffer commands) {
        gpu.bind(commands, gpu.named, 0);
        for (const VkShaderEXT& shader : shaders) {
            const VkRenderingInfo rendering{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{0, 0}, {8, 8}}, 1};
            vkCmdBeginRendering(commands, &rendering);
            find(endPass, shader == shaders[0] ? "vkCmdEndRendering2EXT" : "vkCmdEndRendering2KHR");
            endPass(commands, nullptr);
            bindShaders(commands, 1, &info.stage, &shader);
            vkCmdDispatch(commands, 4, 1, 1);
        }
        sharpen(commands, 1.5F, 1, 2, 3, 4, 5, 6, 7);
    })});
}

// Asks a thousand times for each thing before it makes that thing happen, and once afterwards.
std::string pollEverything(const Gpu& gpu) {
    const auto poll = [](const std::function<void()>& ask, const std::function<void()>& bringAbout) {
        for (int count = 0; count < 1000; ++count)
            ask();
        bringAbout();
        ask();
    };
    const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                             VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphore semaphore =
        make(vkCreateSemaphore, gpu.device, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline});
    VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, 1};
    const auto raise = [&] { check(vkSignalSemaphore(gpu.device, &signal)); };
    std::uint64_t value = 0;
    poll([&] { vkGetSemaphoreCounterValue(gpu.device, semaphore, &value); }, raise);
    ++signal.value;
    const VkSemaphoreWaitInfo wanted{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &signal.value};
    poll([&] { vkWaitSemaphores(gpu.device, &wanted, 0); }, raise);
    const VkEvent event = make(vkCreateEvent, gpu.device, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
    poll([&] { vkGetEventStatus(gpu.device, event); }, [&] { vkSetEvent(gpu.device, event); });
    return "polled";
}

} // namespace

int main(int argc, char** argv) {
    const VkInstance instance = makeInstance();
    // Like many programs, this one never destroys its main device.
    const Gpu gpu(instance);
    const VkCommandBuffer early = gpu.record(gpu.chain(3));

    steps::Steps all;
    all["groups"] = [&] { return groups(gpu); };
    all["long"] = [&] { return gpu.run({gpu.record(gpu.chain(100))}); };
    all["replay"] = [&] { return gpu.run({early}); };
    all["secondary"] = [&] { return secondaries(gpu, 0); };
    all["shared-secondary"] = [&] { return secondaries(gpu, simultaneous); };
    all["second-variants"] = [&] { return secondVariants(gpu, true); };
    all["stuck"] = [&] { return secondVariants(gpu, false); };
    all["profiled"] = [&] { return profiled(gpu); };
    all["simultaneous"] = [&] {
        const VkCommandBuffer shared = gpu.record(gpu.chain(2), simultaneous);
        return gpu.run({shared, gpu.record(gpu.chain(1)), shared});
    };
    all["passes"] = [&] {
        return gpu.run({gpu.record([&](VkCommandBuffer commands) {
            gpu.chain(1)(commands);
            pass(commands, 0);
            pass(commands, VK_RENDERING_SUSPENDING_BIT);
            pass(commands, VK_RENDERING_RESUMING_BIT);
        })});
    };
    all["split-pass"] = [&] {
        return gpu.run({gpu.record([](VkCommandBuffer commands) { pass(commands, VK_RENDERING_SUSPENDING_BIT); }),
                        gpu.record([](VkCommandBuffer commands) { pass(commands, VK_RENDERING_RESUMING_BIT); })});
    };
    all["second-device"] = [&] {
        const Gpu other(instance);
        const VkCommandBuffer shared = other.record(other.chain(1), simultaneous);
        other.submit({other.record(other.chain(2)), shared});
        std::string result = gpu.run({early});
        result += other.result();
        other.destroy();
        return result;
    };
    all["transfer"] = [&] {
        static const Gpu copier(instance, true);
        static const VkCommandBuffer copies = copier.record([](VkCommandBuffer commands) {
            vkCmdFillBuffer(commands, copier.buffer, 0, 128, 7);
            barrier(commands);
            const VkBufferCopy region{0, 512, 64};
            vkCmdCopyBuffer(commands, copier.buffer, copier.buffer, 1, &region);
        });
        return copier.run({copies});
    };
    all["poll"] = [&] {
        gpu.submit({gpu.record([&](VkCommandBuffer commands) {
            gpu.bind(commands, gpu.named, 0, 60'000);
            vkCmdDispatch(commands, 1, 1, 1);
        })});
        // A pause, as when it loses its core, ends a wait, so it says whether the last polls were quick.
        int quickPolls = 0;
        for (std::int64_t last = 0, done = 0; done == 0;) {
            done = vkGetFenceStatus(gpu.device, gpu.fence) == VK_SUCCESS ? 1 : 0;
            const std::int64_t now = steps::now(CLOCK_MONOTONIC);
            quickPolls = now - std::exchange(last, now) < 30'000 ? quickPolls + 1 : 0;
        }
        gpu.wait();
        return std::string(quickPolls > 2 ? "polled" : "paused");
    };
    all["upkeep"] = [&] { return upkeep(gpu); };
    all["newer"] = [&] { return newerCommands(gpu); };
    all["poll-everything"] = [&] { return pollEverything(gpu); };
    all["vanish"] = []() -> std::string { _exit(0); };

    const auto queueStep = [&](std::uint32_t size) {
        const VkCommandBuffer step = gpu.record([&](VkCommandBuffer commands) {
            gpu.bind(commands, gpu.named, 0, 200'000 * size);
            barrier(commands);
            vkCmdDispatch(commands, 8, 1, 1);
        });
        const VkSubmitInfo batch{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &step};
        check(vkQueueSubmit(gpu.queue, 1, &batch, VK_NULL_HANDLE));
    };
    steps::addRunAhead(all, queueStep, [&] { check(vkQueueWaitIdle(gpu.queue)); });

    const VkCommandBuffer reused = gpu.allocate();
    bool begun = false;
    constexpr std::uint32_t mostStamps = 128;
    const VkQueryPoolCreateInfo stampsInfo{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                           VK_QUERY_TYPE_TIMESTAMP, mostStamps};
    const VkQueryPool stamps = steps::timesItself() ? make(vkCreateQueryPool, gpu.device, stampsInfo) : VK_NULL_HANDLE;
    std::uint32_t stampCount = 0;
    const auto stamp = [&] {
        if (stamps)
            vkCmdWriteTimestamp(reused, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps, stampCount++);
    };
    const auto launch = [&](std::uint32_t rounds) {
        if (!std::exchange(begun, true)) {
            Gpu::begin(reused);
            gpu.bind(reused, gpu.named, 0, rounds);
            if (stamps)
                vkResetQueryPool(gpu.device, stamps, 0, mostStamps);
            stampCount = 0;
            stamp();
        }
        barrier(reused);
        vkCmdDispatch(reused, 1, 1, 1);
        stamp();
    };
    steps::addTimings(all, launch, [&] {
        check(vkEndCommandBuffer(reused));
        begun = false;
        gpu.submit({reused});
        gpu.wait();
    });
    return steps::run(all, argc, argv);
}
