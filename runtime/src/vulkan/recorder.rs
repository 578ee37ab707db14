//! One command buffer: recorded, submitted and waited for.

use super::{Context, Owned, lock};
use crate::{Error, Result};
use ash::vk;
use std::{sync::Arc, time::Duration};

pub struct Recorder {
    pub context: Arc<Context>,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    timestamps: Owned<vk::QueryPool>,
    /// Open from [`Self::begin`] to [`Self::submit`].
    pub commands: vk::CommandBuffer,
}

impl Recorder {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let family = context.physical.queue_family;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let queries =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the device was created with one queue of this family.
        unsafe {
            let pool = context.create_command_pool(&pool, None)?;
            let pool = context.own(pool, ash::Device::destroy_command_pool);
            let fence = context.create_fence(&Default::default(), None)?;
            let fence = context.own(fence, ash::Device::destroy_fence);
            let timestamps = context.create_query_pool(&queries, None)?;
            let timestamps = context.own(timestamps, ash::Device::destroy_query_pool);
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.handle)
                .command_buffer_count(1);
            let commands = context.allocate_command_buffers(&one)?[0];
            Ok(Self { context: context.clone(), pool, fence, timestamps, commands })
        }
    }

    /// Starts recording afresh.
    pub fn begin(&mut self) -> Result<()> {
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: `submit` waited, so nothing is pending.
        unsafe {
            self.context.reset_command_pool(self.pool.handle, Default::default())?;
            self.context.begin_command_buffer(self.commands, &once)?;
            self.context.cmd_reset_query_pool(self.commands, self.timestamps.handle, 0, 2);
        }
        Ok(())
    }

    /// Makes all that was recorded visible to all that follows, the host included.
    pub fn barrier(&self) {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stage};
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS | Stage::HOST)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ)];
        let dependency = vk::DependencyInfo::default().memory_barriers(&barrier);
        // SAFETY: the command buffer is recording, outside a render pass.
        unsafe { self.context.cmd_pipeline_barrier2(self.commands, &dependency) }
    }

    /// Gives a new image the general layout, which it keeps.
    pub fn make_general(&self, image: vk::Image, whole: vk::ImageSubresourceRange) {
        let barrier = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .new_layout(vk::ImageLayout::GENERAL)
            .image(image)
            .subresource_range(whole)];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barrier);
        // SAFETY: the command buffer is recording, outside a render pass, and the image has memory.
        unsafe { self.context.cmd_pipeline_barrier2(self.commands, &dependency) }
    }

    /// Records `work` between the two timestamps, once for each submission.
    pub fn timed(&self, work: impl FnOnce(&Self)) {
        let stamp = |index| {
            let (stage, pool) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.timestamps.handle);
            // SAFETY: the command buffer is recording, and `begin` reset both queries.
            unsafe { self.context.cmd_write_timestamp2(self.commands, stage, pool, index) }
        };
        stamp(0);
        work(self);
        stamp(1);
    }

    /// Runs the commands, and waits for them.
    pub fn submit(&mut self, limit: Duration) -> Result<()> {
        let (context, commands, fence) = (&self.context, [self.commands], [self.fence.handle]);
        // SAFETY: the command buffer is recording, outside a render pass.
        unsafe { context.end_command_buffer(self.commands) }?;
        // Commands that the layer objects to could crash the driver.
        context.validated()?;
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        let nanoseconds = limit.as_nanos().try_into().unwrap_or(u64::MAX);
        // SAFETY: the fence is idle, and the caller keeps what the commands use until they end.
        unsafe {
            context.reset_fences(&fence)?;
            context.queue_submit(*lock(&context.queue), &[submit], fence[0])?;
            context.wait_for_fences(&fence, true, nanoseconds).map_err(|error| match error {
                vk::Result::TIMEOUT => Error::TimedOut(limit),
                _ => Error::Lost,
            })?;
        }
        context.validated()
    }

    /// How long the [timed](Self::timed) commands of the last submission took.
    pub fn timed_duration(&self) -> Result<Duration> {
        let (context, mut stamps) = (&self.context, [0u64; 2]);
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the pool has two queries, and the submission that wrote them has ended.
        unsafe { context.get_query_pool_results(self.timestamps.handle, 0, &mut stamps, flags) }?;
        let period = f64::from(context.physical.limits.timestamp_period);
        Ok(Duration::from_nanos((stamps[1].saturating_sub(stamps[0]) as f64 * period) as u64))
    }
}
