// Each line has a body's field number in the plugin's event message, the event's name, and the
// body's own fields, which are numbered from 1. The numbers are the same from OpenHarmony 3.2
// to 6.1.
#include "readers/hitrace/profiler/plugin_formats.h"

namespace tracemill::hitrace {

const std::string_view kPluginEventTable = R"(
100 binder_alloc_lru_end proc:i32 page_index:u64
101 binder_alloc_lru_start proc:i32 page_index:u64
102 binder_alloc_page_end proc:i32 page_index:u64
103 binder_alloc_page_start proc:i32 page_index:u64
104 binder_command cmd:u32
105 binder_free_lru_end proc:i32 page_index:u64
106 binder_free_lru_start proc:i32 page_index:u64
107 binder_ioctl cmd:u32 arg:u64
108 binder_ioctl_done ret:i32
109 binder_lock tag:str
110 binder_locked tag:str
111 binder_read_done ret:i32
112 binder_return cmd:u32
113 binder_transaction debug_id:i32 target_node:i32 to_proc:i32 to_thread:i32 reply:i32 code:u32 flags:u32
114 binder_transaction_alloc_buf debug_id:i32 data_size:u64 offsets_size:u64 extra_buffers_size:u64
115 binder_transaction_buffer_release debug_id:i32 data_size:u64 offsets_size:u64 extra_buffers_size:u64
116 binder_transaction_failed_buffer_release debug_id:i32 data_size:u64 offsets_size:u64 extra_buffers_size:u64
117 binder_transaction_fd debug_id:i32 src_fd:i32 dest_fd:i32
118 binder_transaction_node_to_ref debug_id:i32 node_debug_id:i32 node_ptr:u64 ref_debug_id:i32 ref_desc:u32
119 binder_transaction_received debug_id:i32
120 binder_transaction_ref_to_node debug_id:i32 ref_debug_id:i32 ref_desc:u32 node_debug_id:i32 node_ptr:u64
121 binder_transaction_ref_to_ref debug_id:i32 node_debug_id:i32 src_ref_debug_id:i32 src_ref_desc:u32 dest_ref_debug_id:i32 dest_ref_desc:u32
122 binder_unlock tag:str
123 binder_unmap_kernel_end proc:i32 page_index:u64
124 binder_unmap_kernel_start proc:i32 page_index:u64
125 binder_unmap_user_end proc:i32 page_index:u64
126 binder_unmap_user_start proc:i32 page_index:u64
127 binder_update_page_range proc:i32 allocate:u32 offset:u64 size:u64
128 binder_wait_for_work proc_work:u32 transaction_stack:u32 thread_todo:u32
129 binder_write_done ret:i32
200 block_bio_backmerge dev:u64 sector:u64 nr_sector:u32 rwbs:str comm:str
201 block_bio_bounce dev:u64 sector:u64 nr_sector:u32 rwbs:str comm:str
202 block_bio_complete dev:u64 sector:u64 nr_sector:u32 error:i32 rwbs:str
203 block_bio_frontmerge dev:u64 sector:u64 nr_sector:u32 rwbs:str comm:str
204 block_bio_queue dev:u64 sector:u64 nr_sector:u32 rwbs:str comm:str
205 block_bio_remap dev:u64 sector:u64 nr_sector:u32 old_dev:u64 old_sector:u64 rwbs:str
206 block_dirty_buffer dev:u64 sector:u64 size:u64
207 block_getrq dev:u64 sector:u64 nr_sector:u32 rwbs:str comm:str
208 block_plug comm:str
209 block_rq_complete dev:u64 sector:u64 nr_sector:u32 error:i32 rwbs:str cmd:str
210 block_rq_insert dev:u64 sector:u64 nr_sector:u32 bytes:u32 rwbs:str comm:str cmd:str
211 block_rq_issue dev:u64 sector:u64 nr_sector:u32 bytes:u32 rwbs:str comm:str cmd:str
212 block_rq_remap dev:u64 sector:u64 nr_sector:u32 old_dev:u64 old_sector:u64 nr_bios:u32 rwbs:str
213 block_rq_requeue dev:u64 sector:u64 nr_sector:u32 rwbs:str cmd:str
214 block_sleeprq dev:u64 sector:u64 nr_sector:u32 rwbs:str comm:str
215 block_split dev:u64 sector:u64 new_sector:u64 rwbs:str comm:str
216 block_touch_buffer dev:u64 sector:u64 size:u64
217 block_unplug nr_rq:i32 comm:str
300 cgroup_attach_task dst_root:i32 dst_id:i32 dst_level:i32 pid:i32 dst_path:str comm:str
301 cgroup_destroy_root root:i32 ss_mask:u32 name:str
302 cgroup_mkdir root:i32 id:i32 level:i32 path:str
303 cgroup_release root:i32 id:i32 level:i32 path:str
304 cgroup_remount root:i32 ss_mask:u32 name:str
305 cgroup_rename root:i32 id:i32 level:i32 path:str
306 cgroup_rmdir root:i32 id:i32 level:i32 path:str
307 cgroup_setup_root root:i32 ss_mask:u32 name:str
308 cgroup_transfer_tasks dst_root:i32 dst_id:i32 dst_level:i32 pid:i32 dst_path:str comm:str
400 clk_disable name:str
401 clk_disable_complete name:str
402 clk_enable name:str
403 clk_enable_complete name:str
404 clk_prepare name:str
405 clk_prepare_complete name:str
406 clk_set_parent name:str pname:str
407 clk_set_parent_complete name:str pname:str
408 clk_set_phase name:str phase:i32
409 clk_set_phase_complete name:str phase:i32
410 clk_set_rate name:str rate:u64
411 clk_set_rate_complete name:str rate:u64
412 clk_unprepare name:str
413 clk_unprepare_complete name:str
500 mm_compaction_begin zone_start:u64 migrate_pfn:u64 free_pfn:u64 zone_end:u64 sync:u32
501 mm_compaction_defer_compaction nid:i32 idx:u32 order:i32 considered:u32 defer_shift:u32 order_failed:i32
502 mm_compaction_defer_reset nid:i32 idx:u32 order:i32 considered:u32 defer_shift:u32 order_failed:i32
503 mm_compaction_deferred nid:i32 idx:u32 order:i32 considered:u32 defer_shift:u32 order_failed:i32
504 mm_compaction_end zone_start:u64 migrate_pfn:u64 free_pfn:u64 zone_end:u64 sync:u32 status:i32
505 mm_compaction_finished nid:i32 idx:u32 order:i32 ret:i32
506 mm_compaction_isolate_freepages start_pfn:u64 end_pfn:u64 nr_scanned:u64 nr_taken:u64
507 mm_compaction_isolate_migratepages start_pfn:u64 end_pfn:u64 nr_scanned:u64 nr_taken:u64
508 mm_compaction_migratepages nr_migrated:u64 nr_failed:u64
509 mm_compaction_suitable nid:i32 idx:u32 order:i32 ret:i32
510 mm_compaction_try_to_compact_pages order:i32 gfp_mask:u32 prio:i32
600 cpuhp_enter cpu:u32 target:i32 idx:i32 fun:u64
601 cpuhp_exit cpu:u32 state:i32 idx:i32 ret:i32
602 cpuhp_multi_enter cpu:u32 target:i32 idx:i32 fun:u64
700 dma_fence_destroy driver:str timeline:str context:u32 seqno:u32
701 dma_fence_emit driver:str timeline:str context:u32 seqno:u32
702 dma_fence_enable_signal driver:str timeline:str context:u32 seqno:u32
703 dma_fence_init driver:str timeline:str context:u32 seqno:u32
704 dma_fence_signaled driver:str timeline:str context:u32 seqno:u32
705 dma_fence_wait_end driver:str timeline:str context:u32 seqno:u32
706 dma_fence_wait_start driver:str timeline:str context:u32 seqno:u32
800 ext4_alloc_da_blocks dev:u64 ino:u64 data_blocks:u32
801 ext4_allocate_blocks dev:u64 ino:u64 block:u64 len:u32 logical:u32 lleft:u32 lright:u32 goal:u64 pleft:u64 pright:u64 flags:u32
802 ext4_allocate_inode dev:u64 ino:u64 dir:u64 mode:u32
803 ext4_begin_ordered_truncate dev:u64 ino:u64 new_size:u64
804 ext4_collapse_range dev:u64 ino:u64 offset:u64 len:u64
805 ext4_da_release_space dev:u64 ino:u64 i_blocks:u64 freed_blocks:i32 reserved_data_blocks:i32 mode:u32
806 ext4_da_reserve_space dev:u64 ino:u64 i_blocks:u64 reserved_data_blocks:i32 mode:u32
807 ext4_da_update_reserve_space dev:u64 ino:u64 i_blocks:u64 used_blocks:i32 reserved_data_blocks:i32 quota_claim:i32 mode:u32
808 ext4_da_write_begin dev:u64 ino:u64 pos:u64 len:u32 flags:u32
809 ext4_da_write_end dev:u64 ino:u64 pos:u64 len:u32 copied:u32
810 ext4_da_write_pages dev:u64 ino:u64 first_page:u64 nr_to_write:u64 sync_mode:i32
811 ext4_da_write_pages_extent dev:u64 ino:u64 lblk:u64 len:u32 flags:u32
812 ext4_direct_io_enter dev:u64 ino:u64 pos:u64 len:u64 rw:i32
813 ext4_direct_io_exit dev:u64 ino:u64 pos:u64 len:u64 rw:i32 ret:i32
814 ext4_discard_blocks dev:u64 blk:u64 count:u64
815 ext4_discard_preallocations dev:u64 ino:u64
816 ext4_drop_inode dev:u64 ino:u64 drop:i32
817 ext4_es_cache_extent dev:u64 ino:u64 lblk:u32 len:u32 pblk:u64 status:u32
818 ext4_es_find_delayed_extent_range_enter dev:u64 ino:u64 lblk:u32
819 ext4_es_find_delayed_extent_range_exit dev:u64 ino:u64 lblk:u32 len:u32 pblk:u64 status:u32
820 ext4_es_insert_extent dev:u64 ino:u64 lblk:u32 len:u32 pblk:u64 status:u32
821 ext4_es_lookup_extent_enter dev:u64 ino:u64 lblk:u32
822 ext4_es_lookup_extent_exit dev:u64 ino:u64 lblk:u32 len:u32 pblk:u64 status:u32 found:i32
823 ext4_es_remove_extent dev:u64 ino:u64 lblk:u64 len:u64
824 ext4_es_shrink dev:u64 nr_shrunk:i32 scan_time:u64 nr_skipped:i32 retried:i32
825 ext4_es_shrink_count dev:u64 nr_to_scan:i32 cache_cnt:i32
826 ext4_es_shrink_scan_enter dev:u64 nr_to_scan:i32 cache_cnt:i32
827 ext4_es_shrink_scan_exit dev:u64 nr_shrunk:i32 cache_cnt:i32
828 ext4_evict_inode dev:u64 ino:u64 nlink:i32
829 ext4_ext_convert_to_initialized_enter dev:u64 ino:u64 m_lblk:u32 m_len:u32 u_lblk:u32 u_len:u32 u_pblk:u64
830 ext4_ext_convert_to_initialized_fastpath dev:u64 ino:u64 m_lblk:u32 m_len:u32 u_lblk:u32 u_len:u32 u_pblk:u64 i_lblk:u32 i_len:u32 i_pblk:u64
831 ext4_ext_handle_unwritten_extents dev:u64 ino:u64 flags:i32 lblk:u32 pblk:u64 len:u32 allocated:u32 newblk:u64
832 ext4_ext_in_cache dev:u64 ino:u64 lblk:u32 ret:i32
833 ext4_ext_load_extent dev:u64 ino:u64 pblk:u64 lblk:u32
834 ext4_ext_map_blocks_enter dev:u64 ino:u64 lblk:u32 len:u32 flags:u32
835 ext4_ext_map_blocks_exit dev:u64 ino:u64 flags:u32 pblk:u64 lblk:u32 len:u32 mflags:u32 ret:i32
836 ext4_ext_put_in_cache dev:u64 ino:u64 lblk:u32 len:u32 start:u64
837 ext4_ext_remove_space dev:u64 ino:u64 start:u32 end:u32 depth:i32
838 ext4_ext_remove_space_done dev:u64 ino:u64 start:u32 end:u32 depth:i32 partial:u64 eh_entries:u32
839 ext4_ext_rm_idx dev:u64 ino:u64 pblk:u64
840 ext4_ext_rm_leaf dev:u64 ino:u64 partial:u64 start:u32 ee_lblk:u32 ee_pblk:u64 ee_len:i32
841 ext4_ext_show_extent dev:u64 ino:u64 pblk:u64 lblk:u32 len:u32
842 ext4_fallocate_enter dev:u64 ino:u64 offset:u64 len:u64 mode:i32
843 ext4_fallocate_exit dev:u64 ino:u64 pos:u64 blocks:u32 ret:i32
844 ext4_find_delalloc_range dev:u64 ino:u64 from:u32 to:u32 reverse:i32 found:i32 found_blk:u32
845 ext4_forget dev:u64 ino:u64 block:u64 is_metadata:i32 mode:u32
846 ext4_free_blocks dev:u64 ino:u64 block:u64 count:u64 flags:i32 mode:u32
847 ext4_free_inode dev:u64 ino:u64 uid:u32 gid:u32 blocks:u64 mode:u32
848 ext4_get_implied_cluster_alloc_exit dev:u64 flags:u32 lblk:u32 pblk:u64 len:u32 ret:i32
849 ext4_get_reserved_cluster_alloc dev:u64 ino:u64 lblk:u32 len:u32
850 ext4_ind_map_blocks_enter dev:u64 ino:u64 lblk:u32 len:u32 flags:u32
851 ext4_ind_map_blocks_exit dev:u64 ino:u64 flags:u32 pblk:u64 lblk:u32 len:u32 mflags:u32 ret:i32
852 ext4_insert_range dev:u64 ino:u64 offset:u64 len:u64
853 ext4_invalidatepage dev:u64 ino:u64 index:u64 offset:u32 length:u32
854 ext4_journal_start dev:u64 ip:u64 blocks:i32 rsv_blocks:i32
855 ext4_journal_start_reserved dev:u64 ip:u64 blocks:i32
856 ext4_journalled_invalidatepage dev:u64 ino:u64 index:u64 offset:u32 length:u32
857 ext4_journalled_write_end dev:u64 ino:u64 pos:u64 len:u32 copied:u32
858 ext4_load_inode dev:u64 ino:u64
859 ext4_load_inode_bitmap dev:u64 group:u32
860 ext4_mark_inode_dirty dev:u64 ino:u64 ip:u64
861 ext4_mb_bitmap_load dev:u64 group:u32
862 ext4_mb_buddy_bitmap_load dev:u64 group:u32
863 ext4_mb_discard_preallocations dev:u64 needed:i32
864 ext4_mb_new_group_pa dev:u64 ino:u64 pa_pstart:u64 pa_lstart:u64 pa_len:u32
865 ext4_mb_new_inode_pa dev:u64 ino:u64 pa_pstart:u64 pa_lstart:u64 pa_len:u32
866 ext4_mb_release_group_pa dev:u64 pa_pstart:u64 pa_len:u32
867 ext4_mb_release_inode_pa dev:u64 ino:u64 block:u64 count:u32
868 ext4_mballoc_alloc dev:u64 ino:u64 orig_logical:u32 orig_start:i32 orig_group:u32 orig_len:i32 goal_logical:u32 goal_start:i32 goal_group:u32 goal_len:i32 result_logical:u32 result_start:i32 result_group:u32 result_len:i32 found:u32 groups:u32 buddy:u32 flags:u32 tail:u32 cr:u32
869 ext4_mballoc_discard dev:u64 ino:u64 result_start:i32 result_group:u32 result_len:i32
870 ext4_mballoc_free dev:u64 ino:u64 result_start:i32 result_group:u32 result_len:i32
871 ext4_mballoc_prealloc dev:u64 ino:u64 orig_logical:u32 orig_start:i32 orig_group:u32 orig_len:i32 result_logical:u32 result_start:i32 result_group:u32 result_len:i32
872 ext4_other_inode_update_time dev:u64 ino:u64 orig_ino:u64 uid:u32 gid:u32 mode:u32
873 ext4_punch_hole dev:u64 ino:u64 offset:u64 len:u64 mode:i32
874 ext4_read_block_bitmap_load dev:u64 group:u32
875 ext4_readpage dev:u64 ino:u64 index:u64
876 ext4_releasepage dev:u64 ino:u64 index:u64
877 ext4_remove_blocks dev:u64 ino:u64 from:u32 to:u32 partial:u64 ee_pblk:u64 ee_lblk:u32 ee_len:u32
878 ext4_request_blocks dev:u64 ino:u64 len:u32 logical:u32 lleft:u32 lright:u32 goal:u64 pleft:u64 pright:u64 flags:u32
879 ext4_request_inode dev:u64 dir:u64 mode:u32
880 ext4_sync_file_enter dev:u64 ino:u64 parent:u64 datasync:i32
881 ext4_sync_file_exit dev:u64 ino:u64 ret:i32
882 ext4_sync_fs dev:u64 wait:i32
883 ext4_trim_all_free dev_major:i32 dev_minor:i32 group:u32 start:i32 len:i32
884 ext4_trim_extent dev_major:i32 dev_minor:i32 group:u32 start:i32 len:i32
885 ext4_truncate_enter dev:u64 ino:u64 blocks:u64
886 ext4_truncate_exit dev:u64 ino:u64 blocks:u64
887 ext4_unlink_enter dev:u64 ino:u64 parent:u64 size:u64
888 ext4_unlink_exit dev:u64 ino:u64 ret:i32
889 ext4_write_begin dev:u64 ino:u64 pos:u64 len:u32 flags:u32
890 ext4_write_end dev:u64 ino:u64 pos:u64 len:u32 copied:u32
891 ext4_writepage dev:u64 ino:u64 index:u64
892 ext4_writepages dev:u64 ino:u64 nr_to_write:u64 pages_skipped:u64 range_start:u64 range_end:u64 writeback_index:u64 sync_mode:i32 for_kupdate:u32 range_cyclic:u32
893 ext4_writepages_result dev:u64 ino:u64 ret:i32 pages_written:i32 pages_skipped:u64 writeback_index:u64 sync_mode:i32
894 ext4_zero_range dev:u64 ino:u64 offset:u64 len:u64 mode:i32
900 break_lease_block fl:u64 i_ino:u64 s_dev:u64 fl_next:u64 fl_owner:u32 fl_flags:u32 fl_type:u32 fl_break_time:u64 fl_downgrade_time:u64
901 break_lease_noblock fl:u64 i_ino:u64 s_dev:u64 fl_next:u64 fl_owner:u32 fl_flags:u32 fl_type:u32 fl_break_time:u64 fl_downgrade_time:u64
902 break_lease_unblock fl:u64 i_ino:u64 s_dev:u64 fl_next:u64 fl_owner:u32 fl_flags:u32 fl_type:u32 fl_break_time:u64 fl_downgrade_time:u64
903 generic_add_lease i_ino:u64 wcount:i32 dcount:i32 icount:i32 s_dev:u64 fl_owner:u32 fl_flags:u32 fl_type:u32
904 generic_delete_lease fl:u64 i_ino:u64 s_dev:u64 fl_next:u64 fl_owner:u32 fl_flags:u32 fl_type:u32 fl_break_time:u64 fl_downgrade_time:u64
905 time_out_leases fl:u64 i_ino:u64 s_dev:u64 fl_next:u64 fl_owner:u32 fl_flags:u32 fl_type:u32 fl_break_time:u64 fl_downgrade_time:u64
1000 mm_filemap_add_to_page_cache pfn:u64 i_ino:u64 index:u64 s_dev:u64
1001 mm_filemap_delete_from_page_cache pfn:u64 i_ino:u64 index:u64 s_dev:u64
1100 bputs ip:u64 str:str
1101 branch line:u32 func:str file:str correct:u32 constant:u32
1102 context_switch prev_pid:u32 next_pid:u32 next_cpu:u32 prev_prio:u32 prev_state:u32 next_prio:u32 next_state:u32
1103 funcgraph_entry func:u64 depth:i32
1104 funcgraph_exit func:u64 calltime:u64 rettime:u64 overrun:u64 depth:i32
1105 function ip:u64 parent_ip:u64
1106 kernel_stack size:i32 caller:u64[]
1107 mmiotrace_map phys:u64 virt:u64 len:u64 map_id:i32 opcode:u32
1108 mmiotrace_rw phys:u64 value:u64 pc:u64 map_id:i32 opcode:u32 width:u32
1109 print ip:u64 buf:str
1110 user_stack tgid:u32 caller:u64[]
1111 wakeup prev_pid:u32 next_pid:u32 next_cpu:u32 prev_prio:u32 prev_state:u32 next_prio:u32 next_state:u32
1200 gpio_direction gpio:u32 in:i32 err:i32
1201 gpio_value gpio:u32 get:i32 value:i32
1300 i2c_read adapter_nr:i32 msg_nr:u32 addr:u32 flags:u32 len:u32
1301 i2c_reply adapter_nr:i32 msg_nr:u32 addr:u32 flags:u32 len:u32 buf:u32
1302 i2c_result adapter_nr:i32 nr_msgs:u32 ret:i32
1303 i2c_write adapter_nr:i32 msg_nr:u32 addr:u32 flags:u32 len:u32 buf:u32
1400 ipi_entry reason:str
1401 ipi_exit reason:str
1402 ipi_raise target_cpus:u64 reason:str
1500 irq_handler_entry irq:i32 name:str
1501 irq_handler_exit irq:i32 ret:i32
1502 softirq_entry vec:u32
1503 softirq_exit vec:u32
1504 softirq_raise vec:u32
1600 kfree call_site:u64 ptr:u64
1601 kmalloc call_site:u64 ptr:u64 bytes_req:u64 bytes_alloc:u64 gfp_flags:u32
1602 kmalloc_node call_site:u64 ptr:u64 bytes_req:u64 bytes_alloc:u64 gfp_flags:u32 node:i32
1603 kmem_cache_alloc call_site:u64 ptr:u64 bytes_req:u64 bytes_alloc:u64 gfp_flags:u32
1604 kmem_cache_alloc_node call_site:u64 ptr:u64 bytes_req:u64 bytes_alloc:u64 gfp_flags:u32 node:i32
1605 kmem_cache_free call_site:u64 ptr:u64
1606 mm_page_alloc pfn:u64 order:u32 gfp_flags:u32 migratetype:i32
1607 mm_page_alloc_extfrag pfn:u64 alloc_order:i32 fallback_order:i32 alloc_migratetype:i32 fallback_migratetype:i32 change_ownership:i32
1608 mm_page_alloc_zone_locked pfn:u64 order:u32 migratetype:i32
1609 mm_page_free pfn:u64 order:u32
1610 mm_page_free_batched pfn:u64
1611 mm_page_pcpu_drain pfn:u64 order:u32 migratetype:i32
1700 napi_gro_frags_entry name:str napi_id:u32 queue_mapping:u32 skbaddr:u64 vlan_tagged:u32 vlan_proto:u32 vlan_tci:u32 protocol:u32 ip_summed:u32 hash:u32 l4_hash:u32 len:u32 data_len:u32 truesize:u32 mac_header_valid:u32 mac_header:i32 nr_frags:u32 gso_size:u32 gso_type:u32
1701 napi_gro_receive_entry name:str napi_id:u32 queue_mapping:u32 skbaddr:u64 vlan_tagged:u32 vlan_proto:u32 vlan_tci:u32 protocol:u32 ip_summed:u32 hash:u32 l4_hash:u32 len:u32 data_len:u32 truesize:u32 mac_header_valid:u32 mac_header:i32 nr_frags:u32 gso_size:u32 gso_type:u32
1702 net_dev_queue skbaddr:u64 len:u32 name:str
1703 net_dev_start_xmit name:str queue_mapping:u32 skbaddr:u64 vlan_tagged:u32 vlan_proto:u32 vlan_tci:u32 protocol:u32 ip_summed:u32 len:u32 data_len:u32 network_offset:i32 transport_offset_valid:u32 transport_offset:i32 tx_flags:u32 gso_size:u32 gso_segs:u32 gso_type:u32
1704 net_dev_xmit skbaddr:u64 len:u32 rc:i32 name:str
1705 netif_receive_skb skbaddr:u64 len:u32 name:str
1706 netif_receive_skb_entry name:str napi_id:u32 queue_mapping:u32 skbaddr:u64 vlan_tagged:u32 vlan_proto:u32 vlan_tci:u32 protocol:u32 ip_summed:u32 hash:u32 l4_hash:u32 len:u32 data_len:u32 truesize:u32 mac_header_valid:u32 mac_header:i32 nr_frags:u32 gso_size:u32 gso_type:u32
1707 netif_rx skbaddr:u64 len:u32 name:str
1708 netif_rx_entry name:str napi_id:u32 queue_mapping:u32 skbaddr:u64 vlan_tagged:u32 vlan_proto:u32 vlan_tci:u32 protocol:u32 ip_summed:u32 hash:u32 l4_hash:u32 len:u32 data_len:u32 truesize:u32 mac_header_valid:u32 mac_header:i32 nr_frags:u32 gso_size:u32 gso_type:u32
1709 netif_rx_ni_entry name:str napi_id:u32 queue_mapping:u32 skbaddr:u64 vlan_tagged:u32 vlan_proto:u32 vlan_tci:u32 protocol:u32 ip_summed:u32 hash:u32 l4_hash:u32 len:u32 data_len:u32 truesize:u32 mac_header_valid:u32 mac_header:i32 nr_frags:u32 gso_size:u32 gso_type:u32
1800 oom_score_adj_update pid:i32 comm:str oom_score_adj:i32
1900 mm_lru_activate page:u64 pfn:u64
1901 mm_lru_insertion page:u64 pfn:u64 lru:i32 flags:u64
2000 clock_disable name:str state:u64 cpu_id:u64
2001 clock_enable name:str state:u64 cpu_id:u64
2002 clock_set_rate name:str state:u64 cpu_id:u64
2003 cpu_frequency state:u32 cpu_id:u32
2004 cpu_frequency_limits min_freq:u32 max_freq:u32 cpu_id:u32
2005 cpu_idle state:u32 cpu_id:u32
2006 dev_pm_qos_add_request name:str type:u32 new_value:i32
2007 dev_pm_qos_remove_request name:str type:u32 new_value:i32
2008 dev_pm_qos_update_request name:str type:u32 new_value:i32
2009 device_pm_callback_end device:str driver:str error:i32
2010 device_pm_callback_start device:str driver:str parent:str pm_ops:str event:i32
2011 pm_qos_add_request pm_qos_class:i32 value:i32
2012 pm_qos_remove_request pm_qos_class:i32 value:i32
2013 pm_qos_update_flags action:u32 prev_value:i32 curr_value:i32
2014 pm_qos_update_request pm_qos_class:i32 value:i32
2015 pm_qos_update_request_timeout pm_qos_class:i32 value:i32 timeout_us:u64
2016 pm_qos_update_target action:u32 prev_value:i32 curr_value:i32
2017 power_domain_target name:str state:u64 cpu_id:u64
2018 pstate_sample core_busy:u32 scaled_busy:u32 from:u32 to:u32 mperf:u64 aperf:u64 tsc:u64 freq:u32 io_boost:u32
2019 suspend_resume action:str val:i32 start:u32
2020 wakeup_source_activate name:str state:u64
2021 wakeup_source_deactivate name:str state:u64
2100 console msg:str
2200 sys_enter id:u64 args:u64[]
2201 sys_exit id:u64 ret:u64
2300 rcu_utilization s:str
2400 sched_kthread_stop comm:str pid:i32
2401 sched_kthread_stop_ret ret:i32
2402 sched_migrate_task comm:str pid:i32 prio:i32 orig_cpu:i32 dest_cpu:i32
2403 sched_move_numa pid:i32 tgid:i32 ngid:i32 src_cpu:i32 src_nid:i32 dst_cpu:i32 dst_nid:i32
2404 sched_pi_setprio comm:str pid:i32 oldprio:i32 newprio:i32
2405 sched_process_exec filename:str pid:i32 old_pid:i32
2406 sched_process_exit comm:str pid:i32 prio:i32
2407 sched_process_fork parent_comm:str parent_pid:i32 child_comm:str child_pid:i32
2408 sched_process_free comm:str pid:i32 prio:i32
2409 sched_process_wait comm:str pid:i32 prio:i32
2410 sched_stat_blocked comm:str pid:i32 delay:u64
2411 sched_stat_iowait comm:str pid:i32 delay:u64
2412 sched_stat_runtime comm:str pid:i32 runtime:u64 vruntime:u64
2413 sched_stat_sleep comm:str pid:i32 delay:u64
2414 sched_stat_wait comm:str pid:i32 delay:u64
2415 sched_stick_numa pid:i32 tgid:i32 ngid:i32 src_cpu:i32 src_nid:i32 dst_cpu:i32 dst_nid:i32
2416 sched_swap_numa src_pid:i32 src_tgid:i32 src_ngid:i32 src_cpu:i32 src_nid:i32 dst_pid:i32 dst_tgid:i32 dst_ngid:i32 dst_cpu:i32 dst_nid:i32
2417 sched_switch prev_comm:str prev_pid:i32 prev_prio:i32 prev_state:u64 next_comm:str next_pid:i32 next_prio:i32
2418 sched_wait_task comm:str pid:i32 prio:i32
2419 sched_wake_idle_without_ipi cpu:i32
2420 sched_wakeup comm:str pid:i32 prio:i32 success:i32 target_cpu:i32
2421 sched_wakeup_new comm:str pid:i32 prio:i32 success:i32 target_cpu:i32
2422 sched_waking comm:str pid:i32 prio:i32 success:i32 target_cpu:i32
2500 signal_deliver sig:i32 error_code:i32 code:i32 sig_handler:u64 sig_flags:u64
2501 signal_generate sig:i32 error_code:i32 code:i32 comm:str pid:i32 group:i32 result:i32
2600 rpc_bind_status task_id:u32 client_id:u32 status:i32
2601 rpc_call_status task_id:u32 client_id:u32 status:i32
2602 rpc_connect_status task_id:u32 client_id:u32 status:i32
2603 rpc_socket_close socket_state:u32 sock_state:u32 ino:u64 dstaddr:str dstport:str
2604 rpc_socket_connect error:i32 socket_state:u32 sock_state:u32 ino:u64 dstaddr:str dstport:str
2605 rpc_socket_error error:i32 socket_state:u32 sock_state:u32 ino:u64 dstaddr:str dstport:str
2606 rpc_socket_reset_connection error:i32 socket_state:u32 sock_state:u32 ino:u64 dstaddr:str dstport:str
2607 rpc_socket_shutdown socket_state:u32 sock_state:u32 ino:u64 dstaddr:str dstport:str
2608 rpc_socket_state_change socket_state:u32 sock_state:u32 ino:u64 dstaddr:str dstport:str
2609 rpc_task_begin task_id:u32 client_id:u32 action:u64 runstate:u64 status:i32 flags:u32
2610 rpc_task_complete task_id:u32 client_id:u32 action:u64 runstate:u64 status:i32 flags:u32
2611 rpc_task_run_action task_id:u32 client_id:u32 action:u64 runstate:u64 status:i32 flags:u32
2612 rpc_task_sleep task_id:u32 client_id:u32 timeout:u64 runstate:u64 status:i32 flags:u32 q_name:str
2613 rpc_task_wakeup task_id:u32 client_id:u32 timeout:u64 runstate:u64 status:i32 flags:u32 q_name:str
2614 svc_handle_xprt xprt:u64 len:i32 flags:u64 addr:str
2615 svc_process xid:u32 vers:u32 proc:u32 service:str addr:str
2616 svc_recv xid:u32 len:i32 flags:u64 addr:str
2617 svc_send xid:u32 status:i32 flags:u64 addr:str
2618 svc_wake_up pid:i32
2619 svc_xprt_dequeue xprt:u64 flags:u64 wakeup:u64 addr:str
2620 svc_xprt_do_enqueue xprt:u64 pid:i32 flags:u64 addr:str
2621 xprt_complete_rqst xid:u32 status:i32 addr:str port:str
2622 xprt_lookup_rqst xid:u32 status:i32 addr:str port:str
2623 xprt_transmit xid:u32 status:i32 addr:str port:str
2624 xs_tcp_data_ready err:i32 total:u32 addr:str port:str
2625 xs_tcp_data_recv addr:str port:str xid:u32 flags:u64 copied:u64 reclen:u32 offset:u64
2700 task_newtask pid:i32 comm:str clone_flags:u64 oom_score_adj:i32
2701 task_rename pid:i32 oldcomm:str newcomm:str oom_score_adj:i32
2800 hrtimer_cancel hrtimer:u64
2801 hrtimer_expire_entry hrtimer:u64 now:i64 function:u64
2802 hrtimer_expire_exit hrtimer:u64
2803 hrtimer_init hrtimer:u64 clockid:i32 mode:u32
2804 hrtimer_start hrtimer:u64 function:u64 expires:i64 softexpires:i64 mode:u32
2805 itimer_expire which:i32 pid:i32 now:u64
2806 itimer_state which:i32 expires:u64 value_sec:u64 value_usec:u64 interval_sec:u64 interval_usec:u64
2807 timer_cancel timer:u64
2808 timer_expire_entry timer:u64 now:u64 function:u64
2809 timer_expire_exit timer:u64
2810 timer_init timer:u64
2811 timer_start timer:u64 function:u64 expires:u64 now:u64 flags:u32
2900 v4l2_dqbuf minor:i32 index:u32 type:u32 bytesused:u32 flags:u32 field:u32 timestamp:i64 timecode_type:u32 timecode_flags:u32 timecode_frames:u32 timecode_seconds:u32 timecode_minutes:u32 timecode_hours:u32 timecode_userbits0:u32 timecode_userbits1:u32 timecode_userbits2:u32 timecode_userbits3:u32 sequence:u32
2901 v4l2_qbuf minor:i32 index:u32 type:u32 bytesused:u32 flags:u32 field:u32 timestamp:i64 timecode_type:u32 timecode_flags:u32 timecode_frames:u32 timecode_seconds:u32 timecode_minutes:u32 timecode_hours:u32 timecode_userbits0:u32 timecode_userbits1:u32 timecode_userbits2:u32 timecode_userbits3:u32 sequence:u32
2902 vb2_v4l2_buf_done minor:i32 flags:u32 field:u32 timestamp:u64 timecode_type:u32 timecode_flags:u32 timecode_frames:u32 timecode_seconds:u32 timecode_minutes:u32 timecode_hours:u32 timecode_userbits0:u32 timecode_userbits1:u32 timecode_userbits2:u32 timecode_userbits3:u32 sequence:u32
2903 vb2_v4l2_buf_queue minor:i32 flags:u32 field:u32 timestamp:u64 timecode_type:u32 timecode_flags:u32 timecode_frames:u32 timecode_seconds:u32 timecode_minutes:u32 timecode_hours:u32 timecode_userbits0:u32 timecode_userbits1:u32 timecode_userbits2:u32 timecode_userbits3:u32 sequence:u32
2904 vb2_v4l2_dqbuf minor:i32 flags:u32 field:u32 timestamp:u64 timecode_type:u32 timecode_flags:u32 timecode_frames:u32 timecode_seconds:u32 timecode_minutes:u32 timecode_hours:u32 timecode_userbits0:u32 timecode_userbits1:u32 timecode_userbits2:u32 timecode_userbits3:u32 sequence:u32
2905 vb2_v4l2_qbuf minor:i32 flags:u32 field:u32 timestamp:u64 timecode_type:u32 timecode_flags:u32 timecode_frames:u32 timecode_seconds:u32 timecode_minutes:u32 timecode_hours:u32 timecode_userbits0:u32 timecode_userbits1:u32 timecode_userbits2:u32 timecode_userbits3:u32 sequence:u32
3000 mm_shrink_slab_end shr:u64 nid:i32 shrink:u64 unused_scan:u64 new_scan:u64 retval:i32 total_scan:u64
3001 mm_shrink_slab_start shr:u64 shrink:u64 nid:i32 nr_objects_to_shrink:u64 gfp_flags:u32 cache_items:u64 delta:u64 total_scan:u64 priority:i32
3002 mm_vmscan_direct_reclaim_begin order:i32 may_writepage:i32 gfp_flags:u32 classzone_idx:i32
3003 mm_vmscan_direct_reclaim_end nr_reclaimed:u64
3004 mm_vmscan_kswapd_sleep nid:i32
3005 mm_vmscan_kswapd_wake nid:i32 zid:i32 order:i32
3006 mm_vmscan_lru_isolate classzone_idx:i32 order:i32 nr_requested:u64 nr_scanned:u64 nr_skipped:u64 nr_taken:u64 isolate_mode:u32 lru:i32
3007 mm_vmscan_lru_shrink_inactive nid:i32 nr_scanned:u64 nr_reclaimed:u64 nr_dirty:u64 nr_writeback:u64 nr_congested:u64 nr_immediate:u64 nr_activate:u64 nr_ref_keep:u64 nr_unmap_fail:u64 priority:i32 reclaim_flags:i32
3008 mm_vmscan_wakeup_kswapd nid:i32 zid:i32 order:i32 gfp_flags:u32
3009 mm_vmscan_writepage pfn:u64 reclaim_flags:i32
3100 workqueue_activate_work work:u64
3101 workqueue_execute_end work:u64
3102 workqueue_execute_start work:u64 function:u64
3103 workqueue_queue_work work:u64 function:u64 workqueue:u64 req_cpu:u32 cpu:u32
3200 balance_dirty_pages bdi:str limit:u64 setpoint:u64 dirty:u64 bdi_setpoint:u64 bdi_dirty:u64 dirty_ratelimit:u64 task_ratelimit:u64 dirtied:u32 dirtied_pause:u32 paused:u64 pause:u64 period:u64 think:u64 cgroup_ino:u32
3201 bdi_dirty_ratelimit bdi:str write_bw:u64 avg_write_bw:u64 dirty_rate:u64 dirty_ratelimit:u64 task_ratelimit:u64 balanced_dirty_ratelimit:u64 cgroup_ino:u32
3202 global_dirty_state nr_dirty:u64 nr_writeback:u64 nr_unstable:u64 background_thresh:u64 dirty_thresh:u64 dirty_limit:u64 nr_dirtied:u64 nr_written:u64
3203 wbc_writepage name:str nr_to_write:u64 pages_skipped:u64 sync_mode:i32 for_kupdate:i32 for_background:i32 for_reclaim:i32 range_cyclic:i32 range_start:u64 range_end:u64 cgroup_ino:u32
3204 writeback_bdi_register name:str
3205 writeback_congestion_wait usec_timeout:u32 usec_delayed:u32
3206 writeback_dirty_inode name:str ino:u64 state:u64 flags:u64
3207 writeback_dirty_inode_enqueue dev:u64 ino:u64 state:u64 mode:u32 dirtied_when:u64
3208 writeback_dirty_inode_start name:str ino:u64 state:u64 flags:u64
3209 writeback_dirty_page name:str ino:u64 index:u64
3210 writeback_exec name:str nr_pages:u64 sb_dev:u64 sync_mode:i32 for_kupdate:i32 range_cyclic:i32 for_background:i32 reason:i32 cgroup_ino:u32
3211 writeback_lazytime dev:u64 ino:u64 state:u64 mode:u32 dirtied_when:u64
3212 writeback_lazytime_iput dev:u64 ino:u64 state:u64 mode:u32 dirtied_when:u64
3213 writeback_mark_inode_dirty name:str ino:u64 state:u64 flags:u64
3214 writeback_pages_written pages:u64
3215 writeback_queue name:str nr_pages:u64 sb_dev:u64 sync_mode:i32 for_kupdate:i32 range_cyclic:i32 for_background:i32 reason:i32 cgroup_ino:u32
3216 writeback_queue_io name:str older:u64 age:u64 moved:i32 reason:i32 cgroup_ino:u32
3217 writeback_sb_inodes_requeue name:str ino:u64 state:u64 dirtied_when:u64 cgroup_ino:u32
3218 writeback_single_inode name:str ino:u64 state:u64 dirtied_when:u64 writeback_index:u64 nr_to_write:u64 wrote:u64 cgroup_ino:u32
3219 writeback_single_inode_start name:str ino:u64 state:u64 dirtied_when:u64 writeback_index:u64 nr_to_write:u64 wrote:u64 cgroup_ino:u32
3220 writeback_start name:str nr_pages:u64 sb_dev:u64 sync_mode:i32 for_kupdate:i32 range_cyclic:i32 for_background:i32 reason:i32 cgroup_ino:u32
3221 writeback_wait name:str nr_pages:u64 sb_dev:u64 sync_mode:i32 for_kupdate:i32 range_cyclic:i32 for_background:i32 reason:i32 cgroup_ino:u32
3222 writeback_wait_iff_congested usec_timeout:u32 usec_delayed:u32
3223 writeback_wake_background name:str cgroup_ino:u32
3224 writeback_write_inode name:str ino:u64 sync_mode:i32 cgroup_ino:u32
3225 writeback_write_inode_start name:str ino:u64 sync_mode:i32 cgroup_ino:u32
3226 writeback_written name:str nr_pages:u64 sb_dev:u64 sync_mode:i32 for_kupdate:i32 range_cyclic:i32 for_background:i32 reason:i32 cgroup_ino:u32
4000 regulator_set_voltage name:str min:i32 max:i32
4001 regulator_set_voltage_complete name:str val:u32
4002 sched_blocked_reason pid:i32 caller:u64 io_wait:u32 caller_str:str
4003 gpu_mem_total gpu_id:u32 pid:u32 size:u64
4004 rss_stat mm_id:u32 curr:u32 member:i32 size:u64
4005 cgroup_freeze root:i32 id:i32 level:i32 path:str
4006 cgroup_notify_frozen root:i32 id:i32 level:i32 path:str val:i32
4007 cgroup_notify_populated root:i32 id:i32 level:i32 path:str val:i32
4008 cgroup_unfreeze root:i32 id:i32 level:i32 path:str
4009 f2fs_sync_file_enter dev:u64 ino:u64 pino:u64 mode:u32 size:u64 nlink:u32 blocks:u64 advise:u32
4010 f2fs_sync_file_exit dev:u64 ino:u64 cp_reason:i32 datasync:i32 ret:i32
4011 f2fs_write_begin dev:u64 ino:u64 pos:u64 len:u32 flags:u32
4012 f2fs_write_end dev:u64 ino:u64 pos:u64 len:u32 copied:u32
4013 file_check_and_advance_wb_err file:u64 i_ino:u64 s_dev:u64 old:u32 seq_new:u32
4014 filemap_set_wb_err i_ino:u64 s_dev:u64 errseq:u32
4015 mmc_request_done cmd_opcode:u32 cmd_err:i32 cmd_resp:str cmd_retries:u32 stop_opcode:u32 stop_err:i32 stop_resp:str stop_retries:u32 sbc_opcode:u32 sbc_err:i32 sbc_resp:str sbc_retries:u32 bytes_xfered:u32 data_err:i32 tag:i32 can_retune:u32 doing_retune:u32 retune_now:u32 need_retune:i32 hold_retune:i32 retune_period:u32 mrq:u64 name:str
4016 mmc_request_start cmd_opcode:u32 cmd_arg:u32 cmd_flags:u32 cmd_retries:u32 stop_opcode:u32 stop_arg:u32 stop_flags:u32 stop_retries:u32 sbc_opcode:u32 sbc_arg:u32 sbc_flags:u32 sbc_retries:u32 blocks:u32 blk_addr:u32 blksz:u32 data_flags:u32 tag:i32 can_retune:u32 doing_retune:u32 retune_now:u32 need_retune:i32 hold_retune:i32 retune_period:u32 mrq:u64 name:str
4017 regulator_bypass_disable name:str
4018 regulator_bypass_disable_complete name:str
4019 regulator_bypass_enable name:str
4020 regulator_bypass_enable_complete name:str
4021 regulator_disable name:str
4022 regulator_disable_complete name:str
4023 regulator_enable name:str
4024 regulator_enable_complete name:str
4025 regulator_enable_delay name:str
)";

}  // namespace tracemill::hitrace
